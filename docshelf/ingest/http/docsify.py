"""A docsify site: one page whose script shows Markdown files, which are read in its place."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urljoin, urlsplit

from docshelf.fences import outside_code
from docshelf.ingest import headings
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.html import page as html_page

_SCRIPT = re.compile(r"(^|/)docsify(@[\w.]+/?|(\.min)?\.js)?(\?.*)?$")
_MENUS = {"loadSidebar": "_sidebar.md", "loadNavbar": "_navbar.md", "coverpage": "_coverpage.md"}
_SETTING = re.compile(r"""(?<![\w$])([\w$]++)["']?\s*+[:=]\s*+(?:["'`]([^"'`\n]*+)["'`]|(true))""")
_COMMENT = re.compile(r"^[ \t]*+//.*+", re.M)
_ALIAS = re.compile(r"""["'](/[\w./-]++)["']\s*+:\s*+["']([^"'\n]++)["']""")
_FILE = re.compile(r"\.[A-Za-z]{1,5}$")
_EMBED = re.compile(r"""^( *+)\[[^\[\]]*+\]\((\S++) ++["']([^"'\n]*:include[^"'\n]*+)["']\) *+$""")
_CALLOUT = re.compile(r"^( *+)([?!])> ")
_HEADING_OPTION = re.compile(r" :id=(\S++) *+$| ?(?:<!-- )?\{docsify-ignore(?:-all)?\}(?: -->)?")
_MOST_EMBEDS = 100  # in one page


@dataclass(frozen=True)
class Docsify:
    shell: str  # the address of the page with the script
    settings: dict[str, str]  # those that are plain strings or true: the script is never run
    aliases: dict[str, str]

    @property
    def root(self) -> str:
        """Where the files are."""
        return urljoin(self.shell, (self.settings.get("basePath") or ".").rstrip("/") + "/")

    @property
    def home(self) -> str:
        return self.file(self.root, "/")

    def menus(self, folder: str) -> list[str]:
        """The files that list pages. A folder may have a sidebar of its own."""
        names = [self.settings.get(setting) or usual for setting, usual in _MENUS.items()]
        return [urljoin(folder, name.lstrip("/")) for name in (names if folder == self.root else names[:1])]

    def file(self, page: str, link: str) -> str:
        """What a link shows. Unless the settings say otherwise, every link starts from the root."""
        route = re.split(r"[?#]", link.removeprefix(self.shell).removeprefix("/").removeprefix("#/"))[0]
        is_absolute = link.startswith(("/", "#/", self.shell))
        if ":" in route or link.startswith("//") or not (route or is_absolute):
            return link
        route = self.aliases.get(f"/{route}", self.aliases.get(f"/{route.removesuffix('.md')}", route))
        if route.lstrip("/") in ("", "README", "README.md") and self.settings.get("homepage"):
            route = self.settings["homepage"]
        elif route.endswith("/") or not route:
            route += "README.md"
        elif not _FILE.search(route):
            route += ".md"
        is_relative = "relativePath" in self.settings and not is_absolute
        try:
            return urljoin(page if is_relative else self.root, route.lstrip("/"))
        except ValueError:
            return ""

    def places(self, url: str, markdown: str) -> dict[str, str]:
        """For each anchor of a page, where a browser shows it."""
        route = "" if url == self.home else re.sub(r"(README)?\.md$", "", url.removeprefix(self.root))
        is_history = self.settings.get("routerMode") == "history"
        page = urljoin(self.shell, route) if is_history else f"{self.shell}#/{route}"
        anchors = filter(None, (node.anchor for node in headings.parse(markdown).nodes))
        return {"": page} | {each: f"{page}?id={'_' * each[0].isdigit()}{quote(each)}" for each in anchors}


def docsify_of(url: str, html: bytes) -> Docsify | None:
    if b"docsify" not in html:
        return None
    scripts = html_page.parse(html.decode(errors="replace")).css("script:not([type*=json])")
    if not any(_SCRIPT.search(html_page.attribute(script, "src")) for script in scripts):
        return None
    code = _COMMENT.sub("", "\n".join(text for script in scripts if "$docsify" in (text := script.text())))
    settings = {name: value for name, value, _ in reversed(_SETTING.findall(code)) if _is_usable(value)}
    shell = urljoin(url, urlsplit(url).path)
    if not _FILE.search(shell.rpartition("/")[2]):
        shell = shell.rstrip("/") + "/"
    return Docsify(shell, settings, dict(_ALIAS.findall(code)))


def _is_usable(address: str) -> bool:
    try:
        return urlsplit(address).scheme in ("", "http", "https")
    except ValueError:
        return False


def as_shown(markdown: str, read: Callable[[str], str | None]) -> str:
    """With docsify's own marks spelled out, and the files that it embeds in their places."""
    lines, embeds = markdown.split("\n"), 0
    for number, line in list(outside_code(lines, 0)):
        if line.startswith("#"):
            lines[number] = _HEADING_OPTION.sub(
                lambda option: f" {{#{option[1]}}}" if option[1] else "", line
            )
        elif callout := _CALLOUT.match(line):
            label = writing.label("Important:" if callout[2] == "!" else "Tip:")
            lines[number] = f"{callout[1]}{label} {line[callout.end() :]}"
        elif len(line) < 2000 and (embed := _EMBED.match(line)) and (embeds := embeds + 1) <= _MOST_EMBEDS:
            piece = _embedded(embed[2], dict(re.findall(r":(\w+)=(\S+)", embed[3])), read)
            lines[number] = writing.indent(piece, embed[1]) or line
    return "\n".join(lines)


def _embedded(target: str, options: dict[str, str], read: Callable[[str], str | None]) -> str:
    suffix = target.rpartition(".")[2]
    usual = "markdown" if suffix in ("md", "markdown") else "" if suffix in ("html", "mp3", "mp4") else "code"
    if (kind := options.get("type", usual)) not in ("markdown", "code") or not (text := read(target)):
        return ""
    if name := options.get("fragment"):
        parts = re.split(rf"^.*(?:###|///) ?\[{re.escape(name)}\].*\n?", text, maxsplit=2, flags=re.M)
        text = parts[1] if len(parts) == 3 else text
    return writing.fence(text, suffix) if kind == "code" else text.strip("\n")
