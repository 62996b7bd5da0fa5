"""The API reference of Python packages: signatures and docstrings, under the names that users import."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from docshelf.errors import FormatError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.formats import load_format, writing
from docshelf.ingest.formats.conversion import Conversion, Titles, no_titles
from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.model import ApiModule, ApiObject
from docshelf.ingest.reference.python.descriptions import Descriptions
from docshelf.ingest.reference.python.docstring_cache import DocstringCache
from docshelf.ingest.reference.python.listings import Listing, Listings
from docshelf.ingest.reference.python.module_files import ModuleFiles, StubFiles
from docshelf.ingest.reference.python.old_modules import module_deprecation
from docshelf.ingest.reference.python.symbols import Symbols

_FEW_HEIRS = 3


class PythonReference(Descriptions):
    def __init__(self, sources: Files, stubs: StubFiles | None = None) -> None:
        super().__init__(Symbols(ModuleFiles(sources, stubs)))

    @property
    def fingerprint(self) -> str:
        return self.symbols.files.fingerprint

    def modules(self, titles: Titles = no_titles) -> Iterator[ApiModule]:
        cache, files = DocstringCache(titles), self.symbols.files
        listings = Listings(self.symbols, cache.expect)
        for listing in listings.described.values():
            if not isinstance(listing.target, str):
                cache.expect(listing.target, listing.name)
        writer = Descriptions(self.symbols, cache.render)
        every = Members(inherited=True, undocumented=True, described=frozenset(listings.described))
        of_exported = replace(every, exported=self._well_known(listings))
        for name, module in listings.modules.items():
            conversion = Conversion(f"api/{name}.md", load_format, api=self, titles=titles, level=1)
            try:
                docs = writer.docstring(module, conversion)
                objects = tuple(
                    _listed(writer, each, of_exported if each.is_exported else every, conversion)
                    for each in listings.by_module[name]
                )
            except (FormatError, RecursionError):
                logging.getLogger("docshelf").warning(
                    "The API reference leaves out %s: it is too large.", name
                )
                continue
            mark = writer.rendered(module_deprecation(module, self.symbols), conversion)
            yield ApiModule(name, "python", files.place(files.modules[module.path][0]), objects, docs, mark)

    def _well_known(self, listings: Listings) -> frozenset[str]:
        """The classes that users would think to look in: the exported ones, and the bases of many."""
        exported = [each.target for each in listings.described.values() if each.is_exported]
        classes = [each for each in exported if not isinstance(each, str) and each.is_class]
        heirs = Counter(base.path for cls in classes for base in self.symbols.lineage(cls)[1:])
        return frozenset(
            [*(cls.path for cls in classes), *(path for path in heirs if heirs[path] > _FEW_HEIRS)]
        )


def _listed(writer: Descriptions, listing: Listing, members: Members, conversion: Conversion) -> ApiObject:
    if isinstance(listing.target, str):
        obj = _imported(listing.name, listing.target)
    elif listing.original:
        obj = writer.read(listing.name, listing.target, Members(listed=False), conversion)
        # The writer turns long docs into a link. A class must point to its members in any case.
        remark = f"Another name for {writing.code_span(listing.original)}."
        obj = replace(obj, docs=remark if obj.kind == "class" else obj.docs, inherits_docs=True)
    else:
        obj = writer.read(listing.name, listing.target, members, conversion)
    return replace(obj, aliases=tuple(listing.aliases))


def _imported(name: str, target: str) -> ApiObject:
    """A name whose definition is in another package or in compiled code. All that is known is where."""
    module, _, own_name = target.rpartition(".")
    given = name.rpartition(".")[2]
    statement = f"from {module} import {own_name}" if module else f"import {own_name}"
    return ApiObject(name, "variable", (statement + f" as {given}" * (given != own_name),))
