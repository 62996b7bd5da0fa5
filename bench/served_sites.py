"""What is stored of each generator's site, beside what Chromium shows in its main content.

A folder that is put by hand in SCRATCH/sites, with `built`, `site.json` and `DONE`, is measured too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from bench.common import Bench
from bench.sites.recipes import LATE, RECIPES, built_site
from bench.sites.rendered import Rendered, rendered, tidy
from bench.sites.site import BuiltSite
from docshelf import Shelf

COLUMNS = ("Site", "Pages stored", "Words stored", "Code blocks exact", "Stored, but not shown")
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_ANCHOR = re.compile(r"^([ >]*#{1,6} .*) \{#[^\s{}]+\}$", re.M)


@dataclass
class Difference:
    """Of one page. Words and blocks are counted as often as they occur."""

    shown: Rendered
    stored: Rendered
    missing: Counter[str] = field(init=False)
    extra: Counter[str] = field(init=False)
    inexact: Counter[str] = field(init=False)

    def __post_init__(self) -> None:
        shown, stored = Counter(self.shown.words), Counter(self.stored.words)
        self.missing, self.extra = shown - stored, stored - shown
        self.inexact = Counter(self.shown.code) - Counter(self.stored.code)


def as_read(markdown: str) -> Rendered:
    """The text of a stored page, without its markup and addresses."""
    html = _MARKDOWN.render(_ANCHOR.sub(lambda heading: heading[1], markdown))
    page = LexborHTMLParser(html)
    for image in page.css("img"):
        image.replace_with(f" {image.attributes.get('alt') or ''} ")
    code = [token.content for token in _MARKDOWN.parse(markdown) if token.type in ("fence", "code_block")]
    return Rendered(page.body.text(), list(map(tidy, code)))


def differences(site: BuiltSite, home: Path) -> dict[str, Difference]:
    shown = {_name(path): page for path, page in rendered(site).items()}
    shelf = Shelf(home)
    with site.served() as root:
        shelf.add(root + site.layout.start, name="site", embed=False)
    folder = site.layout.start.rstrip("/") + "/" if site.layout.start else ""
    stored = {
        _name(folder + page.ref.removeprefix("site/")): as_read(shelf.read(page.ref))
        for page in shelf.pages("site")
    }
    # A page that the site has under two addresses is wanted under one.
    covered = {shown[name].text for name in stored if name in shown}
    names = [*stored, *(name for name in shown if name not in stored and shown[name].text not in covered)]
    nothing = Rendered("", [])
    return {name: Difference(shown.get(name, nothing), stored.get(name, nothing)) for name in names}


def _name(path: str) -> str:
    return re.sub(r"(^|/)(index|README)$", "", re.sub(r"(\.html|\.mdx?)+$", "", path))


def row(name: str, pages: list[Difference]) -> tuple[str, ...]:
    shown, stored = (sum(len(getattr(page, side).words) for page in pages) for side in ("shown", "stored"))
    blocks = sum(len(page.shown.code) for page in pages)
    wanted = [page for page in pages if page.shown.text]
    return (
        name,
        f"{sum(bool(page.stored.text) for page in wanted)} of {len(wanted)}",
        f"{1 - sum(page.missing.total() for page in pages) / shown:.1%} of {shown:,}",
        f"{blocks - sum(page.inexact.total() for page in pages):,} of {blocks:,}",
        f"{sum(page.extra.total() for page in pages) / stored:.1%}",
    )


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    sites = bench.scratch / "sites"
    by_hand = sorted(file.parent.name for file in sites.glob("*/site.json"))
    for name in dict.fromkeys([*RECIPES, *LATE, *by_hand]):
        pages = differences(built_site(sites, name), bench.empty("site-shelf"))
        yield row(name if name in RECIPES else f"{name} (chosen later)", list(pages.values()))
