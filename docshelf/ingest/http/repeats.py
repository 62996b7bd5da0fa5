"""The pages that generators add to a site, and that only repeat it: print pages, listings and indexes."""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Container
from zlib import crc32

from docshelf.ingest.error_pages import headings
from docshelf.ingest.formats.html.page import HtmlPage

# Known by their addresses, and never fetched.
GENERATED = re.compile(
    r"(^|/)(_(sources|static|images|downloads|modules|print)/|(cdn-cgi|src-html|class-use|print_page)/"
    r"|(genindex(-.*)?|py-modindex)(\.html|/)$|llms-[\w-]+\.txt$|src/.+\.rs\.html$"
    r"|[^/]+_8[a-z_]+_source\.html$|(class|struct|union|interface)[^/]*(_[^/]*|[A-Z][^/]*)-members\.html$)"
)
# Known by their names only with the generator's. Their links are followed.
_INDEXES = {
    "Doxygen": r"(functions|globals|namespacemembers)(_\w+)?|classes|hierarchy|inherits|.*-members"
    r"|doxygen_crawl",
    "javadoc": r"(overview|package)-(tree|use)|index-(all|\d+)|all(classes|packages)[\w-]*|help-doc|search",
    "rustdoc": r"all|help|settings",
}
# Known by their text, once the rest of the site has been read.
_WHOLE = re.compile(r"(^|/)(print(able)?|all|full|book|(single|one)[-_]?page(html)?)(/index)?\.html$", re.I)
_LISTING = re.compile(
    r"(^|/)((tags?|categories|authors?|archives?)(/.*)?|page/\d+(/index)?|(blog|news|posts)(/index)?"
    r"|toc|site-?map|hierarchy|(api-)?index-?(all|a-z)|\w*(gen|mod)index)\.html$"
)
_SOURCE_FILE = re.compile(
    r"([._]source|\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|php|lua|swift|[ch](pp|xx|c|h)?))\.html$"
)
_ONE_BLOCK = re.compile(r"[^`]{0,200}?^(`{3,}+)[^\n]*+\n(?:(?!\1$)[^\n]*+\n)*+\1\s*+[^`]{0,200}+", re.M)
_TARGET = re.compile(r"\]\([^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)?\)| \{#[^\s{}]*+\}")
_LINK = re.compile(r"\[[^\[\]]*+\]\([^\s]*\)")
_NO_WORD = bytes(byte for byte in range(128) if not chr(byte).isalnum() and byte != ord("\n"))
_SHORTEST_LINE = 12  # characters
_LABEL_WORDS = 3  # beside a link, they only name it
_PREFACE = 200  # characters, with which an index says what it is
_PREVIEW = 600
_KNOWN_SHARE = 0.8
_OWN_SHARE = 0.1  # of a page that joins all others


def is_generated_index(path: str, page: HtmlPage) -> bool:
    names = next((names for maker, names in _INDEXES.items() if page.generator.startswith(maker)), "")
    is_named = bool(names and re.fullmatch(rf"({names})\.html", path.rpartition("/")[2]))
    return is_named or (page.is_unindexed and "print" in path and bool(_WHOLE.search(path)))


def is_source_listing(path: str, text: str) -> bool:
    return bool(_SOURCE_FILE.search(path) and _ONE_BLOCK.fullmatch(text))


def may_repeat(path: str, page: HtmlPage) -> bool:
    return page.articles > 1 or bool(_WHOLE.search(path) or _LISTING.search(path))


def only_repeats(path: str, text: str, stored: Container[int]) -> bool:
    """Whether it is made of stored lines. One that is named as an index may add links and a preface."""
    is_whole = bool(_WHOLE.search(path))
    is_index = is_whole or bool(_LISTING.search(path))
    own = repeated = 0
    lines = list(zip(text.split("\n"), _lines(text), strict=True))
    for line, words in lines[text.startswith("#") :]:
        if crc32(words) in stored:
            repeated += len(words)
        elif "](" in line and len(re.findall(r"\w+", _LINK.sub("", line[:2000]))) <= _LABEL_WORDS:
            repeated += len(words) * is_index
        elif len(words) >= _SHORTEST_LINE:
            own += len(words)
    return own < repeated and own <= max(_PREFACE * is_index, _OWN_SHARE * repeated * is_whole)


def only_previews(path: str, text: str, titles: Container[str]) -> bool:
    """Whether it is named as an index, and is a series of stored pages' titles with a few words of each."""
    names = [name.replace("\\", "").replace("`", "") for name in headings(text)[1:]]
    known = sum(name in titles for name in names)
    is_series = known >= max(2, _KNOWN_SHARE * len(names)) and len(_TARGET.sub("", text)) < known * _PREVIEW
    return is_series and bool(_LISTING.search(path))


def packed_lines(text: str) -> str:
    """A fingerprint of each line, by which a page is compared with others without being read again."""
    marks = {crc32(line) for line in _lines(text) if len(line) >= _SHORTEST_LINE}
    return b2a_base64(b"".join(mark.to_bytes(4) for mark in sorted(marks)), newline=False).decode()


def unpacked_lines(packed: str) -> set[int]:
    data = a2b_base64(packed)
    return {int.from_bytes(data[start : start + 4]) for start in range(0, len(data), 4)}


def _lines(text: str) -> list[bytes]:
    """Without the markup and addresses that differ from one place to another."""
    return _TARGET.sub("", text).encode(errors="replace").translate(None, _NO_WORD).split(b"\n")
