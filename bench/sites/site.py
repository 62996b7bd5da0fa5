"""A site on disk: FOLDER/source, FOLDER/built, and in FOLDER/site.json where its content is."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


@dataclass(frozen=True)
class Layout:
    """Taken from the generator's own templates, never from what docshelf chooses."""

    main: list[str]  # CSS selectors: all that the first one to match finds is the main content
    docs: str = ""  # the folder of the source tree that holds the documents
    start: str = ""  # the address that a user would give, below the server's root
    code: str = "pre"
    navigation: str = ""  # what the theme puts inside the main content to get around with
    filters: str = ""  # boxes to tick for everything to show
    repeats: str = ""  # a pattern for the built paths that are listings, indexes, or other editions
    routes: str = ""  # a glob for the Markdown files, if a script makes the pages from them


@dataclass(frozen=True)
class BuiltSite:
    folder: Path
    layout: Layout

    @classmethod
    def open(cls, folder: Path) -> "BuiltSite":
        return cls(folder, Layout(**json.loads((folder / "site.json").read_bytes())))

    def save(self) -> None:
        (self.folder / "site.json").write_text(json.dumps(asdict(self.layout), indent=1))
        (self.folder / "DONE").touch()

    def pages(self) -> dict[str, str]:
        """For the path of each page of content, its address below the server's root."""
        built, layout = self.folder / "built", self.layout
        paths = sorted(
            file.relative_to(built).as_posix() for file in built.glob(layout.routes or "**/*.html")
        )
        unwanted = re.compile("|".join(filter(None, (r"^404(/index)?\.html$", layout.repeats))))
        paths = [
            path for path in paths if path.startswith(layout.start.rstrip("/")) and not unwanted.search(path)
        ]
        if layout.routes:
            return {path: "#/" + path.removesuffix(".md").removesuffix("README") for path in paths}
        return {path: re.sub(r"(^|/)index\.html$", r"\1", path) for path in paths}

    @contextmanager
    def served(self) -> Iterator[str]:
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Host, directory=self.folder / "built")) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()


class _Host(SimpleHTTPRequestHandler):
    """As static hosts do, it serves page.html for /page, and lists no folder."""

    def translate_path(self, path: str) -> str:
        file = super().translate_path(path)
        page = Path(file.rstrip("/") + ".html")
        return str(page) if page.is_file() and not Path(file, "index.html").is_file() else file

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser drops what it no longer needs
            super().handle()

    def list_directory(self, path: object) -> None:
        self.send_error(404)

    def log_message(self, *arguments: object) -> None:
        pass
