"""What is stored of a docs site's source tree, beside what Chromium shows of the built site.

A folder put by hand in SCRATCH/projects, with `source`, `built` and `site.json`, is measured too.
"""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.common import Bench
from bench.served_sites import Difference, as_read, row
from bench.sites.projects import PROJECTS, UNSEEN_PROJECTS
from bench.sites.recipes import RECIPES, built_site
from bench.sites.registries import Workshop
from bench.sites.rendered import Rendered, rendered, tidy
from bench.sites.site import BuiltSite, Layout
from tests.support.sources import read as read_source

COLUMNS = ("Source tree", "Pages stored", "Words stored", "Code blocks exact", "Stored, but not shown")
_FROM_CODE = ("typedoc", "rustdoc", "javadoc", "doxygen")  # their trees hold programs, and no documents
_ALIKE = 0.5  # of two pages' words, for a page whose address is not its file's


def stored_pages(site: BuiltSite) -> dict[str, Rendered]:
    """A title that the front matter gives is stored beside the text, so it counts."""
    pages = {}
    for path, page in read_source(site.folder / "source").pages.items():
        read = as_read(page.text)
        title = "" if read.text.lstrip().startswith(page.title) else page.title
        pages[path] = Rendered(f"{title}\n{read.text}", read.code)
    return pages


def differences(site: BuiltSite) -> dict[str, Difference]:
    """For each page that is shown, against the one stored page that it was made from."""
    stored = stored_pages(site)
    words = {path: Counter(page.words) for path, page in stored.items()}
    names = {path: _name(path) for path in stored}
    found: dict[str, Difference] = {}
    for path, page in {page.text: (path, page) for path, page in rendered(site).items()}.values():
        shown, name = Counter(page.words), _name(path).rpartition("/")[2]
        namesakes = [each for each in stored if names[each].rpartition("/")[2] == name]
        likeness = {each: _likeness(shown, words[each]) for each in namesakes}
        if max(likeness.values(), default=0) < _ALIKE:
            others = {each: _likeness(shown, words[each]) for each in stored}
            likeness |= {each: share for each, share in others.items() if share >= _ALIKE}
        source = max(likeness, key=likeness.__getitem__, default="")
        found[path] = Difference(_without_tabs(page), _without_tabs(stored.get(source, Rendered("", []))))
    return found


def _without_tabs(page: Rendered) -> Rendered:
    """Some generators write a tab as the spaces that a browser would show for it."""
    return Rendered(page.text, [tidy(block.expandtabs()) for block in page.code])


def _name(path: str) -> str:
    return re.sub(r"(^|/)(_?index|readme)$", "", re.sub(r"\.\w+$", "", path.lower()))


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total())


def built_project(projects: Path, recipe: Callable[[Workshop], Layout]) -> BuiltSite:
    folder = projects / recipe.__name__
    if not (folder / "DONE").exists():
        shutil.rmtree(folder, ignore_errors=True)
        shop = Workshop(folder)
        BuiltSite(folder, recipe(shop)).save()
        shutil.rmtree(shop.work)
    return BuiltSite.open(folder)


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    def measured(name: str, site: BuiltSite) -> tuple[str, ...]:
        return row(name, list(differences(site).values()))

    for name in RECIPES:
        if name not in _FROM_CODE:
            yield measured(name, built_site(bench.scratch / "sites", name))
    projects = bench.scratch / "projects"
    for recipes, note in ((PROJECTS, ""), (UNSEEN_PROJECTS, " (chosen later)")):
        for recipe in recipes:
            yield measured(recipe.__name__ + note, built_project(projects, recipe))
    known = {recipe.__name__ for recipe in (*PROJECTS, *UNSEEN_PROJECTS)}
    for file in sorted(projects.glob("*/site.json")):
        if file.parent.name not in known:
            yield measured(file.parent.name, BuiltSite.open(file.parent))
