"""A whole AsciiDoc document."""

from docshelf.ingest.formats import front_matter
from docshelf.ingest.formats.asciidoc import antora
from docshelf.ingest.formats.asciidoc.attributes import Attributes
from docshelf.ingest.formats.asciidoc.blocks import BlockReader
from docshelf.ingest.formats.asciidoc.inline import Inline
from docshelf.ingest.formats.asciidoc.preprocessor import Preprocessor
from docshelf.ingest.formats.conversion import Conversion, Converted


def convert(text: str, conversion: Conversion) -> Converted:
    fields, body = front_matter.read_front_matter(text)  # as Jekyll and Hugo allow
    given = antora.component_attributes(conversion)
    preprocessor = Preprocessor(conversion, Attributes(conversion, given))
    preprocessor.read(body, conversion.path)
    # Attributes change as a document goes on, so the second reading starts from the same ones.
    attributes = Attributes(conversion, given)
    inline = Inline(preprocessor.lines, conversion, attributes)
    markdown = BlockReader(preprocessor.lines, conversion, attributes, inline).read()
    if (description := attributes.values.get("description")) and description != given.get("description"):
        fields = {**fields, "description": inline.markdown(description)}
    markdown = front_matter.with_description(markdown and markdown + "\n", fields)
    return conversion.result(markdown, front_matter.title_in(fields))
