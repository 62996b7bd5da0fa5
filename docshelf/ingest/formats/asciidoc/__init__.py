"""AsciiDoc, as Asciidoctor and Antora read it."""
