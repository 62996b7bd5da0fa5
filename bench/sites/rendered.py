"""What Chromium shows in the main content of a site's pages, with everything unfolded."""

import json
import os
import re
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import dedent
from urllib.parse import quote

from playwright.sync_api import Page, sync_playwright

from bench.sites.site import BuiltSite
from tests.web.conftest import QUIET

_SCRIPT = Path(__file__).with_suffix(".js")
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_REDIRECT = re.compile(rb"""http-equiv=["']?refresh""", re.I)


@dataclass(frozen=True)
class Rendered:
    text: str
    code: list[str]  # each block as `tidy` leaves it; its words are in the text too

    @property
    def words(self) -> list[str]:
        return words(self.text)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def tidy(code: str) -> str:
    """Without the space that a reader cannot see: at the ends of lines, and around the block."""
    lines = code.replace("\xa0", " ").split("\n")
    return dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def rendered(site: BuiltSite) -> dict[str, Rendered]:
    """By the page's path in the built site. It is kept beside the site, in rendered.json."""
    cache = site.folder / "rendered.json"
    if not cache.exists():
        cache.write_text(json.dumps({path: asdict(page) for path, page in _render(site).items()}, indent=1))
    return {path: Rendered(**page) for path, page in json.loads(cache.read_bytes()).items()}


def _render(site: BuiltSite) -> dict[str, Rendered]:
    chromium = os.environ.get("DOCSHELF_TEST_BROWSER") or shutil.which("chromium")
    pages = {}
    with (
        site.served() as root,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=[*QUIET, _LOOPBACK_ONLY]) as browser,
    ):
        tab = browser.new_page(viewport={"width": 1600, "height": 1000}, service_workers="block")
        tab.route(re.compile(f"^(?!{re.escape(root)})"), lambda route: route.abort())
        for path, address in site.pages().items():
            data = (site.folder / "built" / path).read_bytes()
            if len(data) > 2000 or not _REDIRECT.search(data):
                page = _read(tab, root + quote(address, safe="/#"), site)
                pages |= {path: page} if page.words else {}
    return pages


def _read(tab: Page, url: str, site: BuiltSite) -> Rendered:
    if site.layout.routes:
        tab.goto("about:blank")  # a new hash alone loads nothing
    tab.goto(url, wait_until="networkidle" if site.layout.routes else "load")
    tab.evaluate("new Promise((done) => requestIdleCallback(done, {timeout: 2000}))")  # scripts take over
    seen = tab.evaluate(_SCRIPT.read_text(), asdict(site.layout))
    return Rendered(seen["text"], list(filter(None, map(tidy, seen["code"]))))


if __name__ == "__main__":  # python -m bench.sites.rendered FOLDER...
    for folder in sys.argv[1:]:
        print(folder, len(rendered(BuiltSite.open(Path(folder)))), "pages", flush=True)
