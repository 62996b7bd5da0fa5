"""Loopback stand-ins for a docs site, a package index, an npm registry and GitHub."""

import hashlib
import io
import json
import tarfile
import threading
import zipfile
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MEDIA_TYPES = {"md": "text/markdown", "txt": "text/plain", "xml": "application/xml", "gz": "application/gzip"}


@dataclass
class Response:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    status: int = 0


def redirect(location, status=302):
    return Response(status=status, headers={"Location": location})


def html(title, *links, text=None, head=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav>{anchors}</nav>"
        f"<main><h1>{title}</h1><p>{text or f'All about {title}.'}</p></main></body></html>"
    )


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def tarball(files, top="", links=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(top + name)
            info.size = len(_bytes(content))
            archive.addfile(info, io.BytesIO(_bytes(content)))
        for name, target in (links or {}).items():
            info = tarfile.TarInfo(top + name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()})
        self.server.requests.append(request)
        answer = self.server.routes.get(self.path, self.server.fallback)
        if self.server.authorization not in (None, self.headers.get("Authorization")):
            answer = Response("{}", 401)
        answer = answer(self) if callable(answer) else answer
        if answer is None:  # the route wrote its own answer, or none
            self.close_connection = True
            return
        response = answer if isinstance(answer, Response) else Response(answer)
        body = _bytes(response.body)
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        unchanged = response.status == 200 and self.headers.get("If-None-Match") == tag
        request.status = 304 if unchanged else response.status
        media_type = MEDIA_TYPES.get(self.path.partition("?")[0].rpartition(".")[2], "text/html")
        self.send_response(request.status)
        headers = {"Content-Type": media_type, "ETag": tag, "Content-Length": len(body), **response.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if unchanged or self.command == "HEAD" else body)

    do_HEAD = do_GET


class Server(ThreadingHTTPServer):
    """Serves `routes`: by path, a body, a Response, or a function of the handler that returns either."""

    request_queue_size = 64

    def __init__(self, routes=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = dict(routes or {})
        self.fallback = Response("Not found", 404)
        self.requests = []
        self.authorization = None
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def paths(self, status=None):
        return [request.path for request in self.requests if status in (None, request.status)]

    def publish(self, name, version, files, *, metadata="", description="", wheel=False, yanked=False):
        """Put a release on the Python index at /simple/."""
        info = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}\n{description}"
        if wheel:
            filename = f"{name}-{version}-py3-none-any.whl"
            folder = f"{name}-{version}.dist-info"
            about = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            data = zipped({**files, f"{folder}/METADATA": info, f"{folder}/WHEEL": about})
        else:
            filename = f"{name}-{version}.tar.gz"
            data = tarball({**files, "PKG-INFO": info}, top=f"{name}-{version}/")
        self.routes[f"/files/{filename}"] = Response(
            data, headers={"Content-Type": "application/octet-stream"}
        )
        link = f'href="/files/{filename}#sha256={hashlib.sha256(data).hexdigest()}"'
        page = self.routes.get(f"/simple/{name}/", "")
        self.routes[f"/simple/{name}/"] = f"{page}<a {link} {'data-yanked' if yanked else ''}>{filename}</a>"

    def publish_npm(self, name, version, files, **manifest):
        """Put a package on the npm registry at /."""
        manifest = {"name": name, "version": version, **manifest}
        data = tarball({**files, "package.json": json.dumps(manifest)}, top="package/")
        self.routes[f"/{name}/-/{version}.tgz"] = data
        integrity = f"sha512-{b64encode(hashlib.sha512(data).digest()).decode()}"
        dist = {"tarball": f"{self.url}/{name}/-/{version}.tgz", "integrity": integrity}
        earlier = json.loads(self.routes.get(f"/{name}", Response("{}")).body).get("versions", {})
        listing = {
            "name": name,
            "dist-tags": {"latest": version},
            "versions": {**earlier, version: {**manifest, "dist": dist}},
        }
        page = Response(json.dumps(listing), headers={"Content-Type": "application/json"})
        for slash in ("/", "%2f", "%2F"):  # clients differ in how they write a scope's
            self.routes[f"/{name.replace('/', slash)}"] = page

    def require_login(self, authorization):
        """From now on, answer 401 to a request without this Authorization header."""
        self.authorization = authorization

    def push(self, repository, ref, files):
        """Put a repository's archive on the GitHub server at /github."""
        self.routes[f"/github/{repository}/archive/{ref}.tar.gz"] = tarball(files, top="whatever-1a2b3c/")
