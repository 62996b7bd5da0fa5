"""The release that removed a name, as far as the changelog tells."""

import re

from docshelf.changes.changelogs import Changelog
from docshelf.changes.releases import tagged_number
from docshelf.changes.wording import removes
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow


def release_that_removed(catalog: Catalog, library_row: LibraryRow, name: str) -> tuple[str, str] | None:
    """The version, and the ref of its notes. `name` may lack its module: Client.send, url_quote."""
    *owners, last = name.strip("`() ").split(".")
    if not last:
        return None
    holding = catalog.store.pages_holding(library_row, [last])
    own = tagged_number(library_row.version)
    mention = _mention(owners, last)
    entries = Changelog(catalog.store, library_row).entries(
        lambda section: section.path in holding and (not own or section.release <= own)
    )
    for section, piece in entries:
        if last in piece.text and removes(piece.text, (*section.headings, piece.label), mention):
            return str(section.release), str(
                Ref(catalog.label(library_row), section.path, section.node.anchor)
            )
    return None


def _mention(owners: list[str], last: str) -> re.Pattern[str]:
    """Under another owner it is another name, and a plain word counts only if it is written as code."""
    owner = re.escape(owners[-1]) if owners else r"\w+"
    is_word = bool(re.fullmatch("[A-Z]?[a-z]+", last))
    alone = "(?<=`)" if is_word else r"(?<![\w.$-])"
    qualifier = rf"(?:\w+\.){{0,8}}(?i:{owner})"
    if owners:  # notes write it as code does: np.float_, app.before_first_request
        is_class = owners[-1][:1].isupper()
        initial = "[a-z]" if is_class and not is_word else re.escape(owners[-1][:1].lower())
        qualifier += rf"|{initial}[a-z]{{0,{2 + is_class}}}"
    return re.compile(rf"(?:(?<![\w.])(?:{qualifier})[.#]|{alone}){re.escape(last)}(?![\w-]|\.\w)")
