"""A docs site, the ways in which one goes wrong, and what a shelf holds of it."""

import random
import re
import shlex
import sqlite3
from contextlib import closing

from tests.support.sites import Response, html, redirect

WORDS = [
    start + end
    for start in ("kil", "gla", "cla", "sli", "whe", "bis")
    for end in ("n", "ze", "y", "que", "el")
]
HUBS = ["hub0.html", "hub1.html", "hub2.html", "hub3.html"]
LEAVES = [f"page{number}.html" for number in range(16)]


def prose(seed, words=90):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words)) + "."


def site(edition="", folder="/docs/", prefix="", words=90):
    """21 pages: the first leads to four hubs, and each hub to four more."""
    links = {"": HUBS} | {hub: LEAVES[at::4] for at, hub in enumerate(HUBS)} | dict.fromkeys(LEAVES, ())
    return {
        folder + (name and prefix + name): html(
            f"{edition} {name.removesuffix('.html') or 'Home'}".strip(),
            "./",
            *(prefix + link for link in onward),
            text=prose((edition, name), words),
        )
        for name, onward in links.items()
    }


def bare(body, title=""):
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


def _ray(handler):
    return f"{random.getrandbits(64):016x}"


SIGN_IN = bare('<h1>Acme</h1><form><label>User <input name=u></label><input type="password"></form>', "Acme")
ELSEWHERE = {"/docs/login": SIGN_IN, "/sso/login": SIGN_IN}
# Each is a route, as a function of the handler and of the healthy page.
OUTAGES = {
    "redirect to a sign-in inside": lambda handler, page: redirect(f"/docs/login?next={handler.path}"),
    "redirect to a sign-in outside": lambda handler, page: redirect("/sso/login"),
    "redirect to itself": lambda handler, page: redirect(handler.path),
    "redirect by a meta tag": lambda handler, page: bare(
        '<meta http-equiv=refresh content="0;url=/sso/login">'
    ),
    "nothing": lambda handler, page: "",
    "script shell": lambda handler, page: bare('<div id="root"></div><script src="/app.js"></script>'),
    "script shell with a word": lambda handler, page: re.sub("<main>.*</main>", "<div>Loading…</div>", page),
    "heading alone": lambda handler, page: re.sub("<p>.*</p>", "", page),
    "sign-in": lambda handler, page: SIGN_IN,
    "sign-in under the heading": lambda handler, page: re.sub(
        "<p>.*</p>", "<p>Log in to read this.</p>", page
    ),
    "maintenance": lambda handler, page: html("We'll be back soon!", "./", text=prose("status", 300)),
    "bot check": lambda handler, page: bare(f"Ray ID: {_ray(handler)}", "Just a moment..."),
    "JSON": lambda handler, page: Response(
        f'{{"code": 7, "trace": "{_ray(handler)}"}}', headers={"Content-Type": "application/json"}
    ),
    "XML": lambda handler, page: "<?xml version='1.0'?><Error><Code>NoSuchBucket</Code></Error>",
    "soft 404": lambda handler, page: html("Not Found | Kiln", "./", *HUBS, text=f"No {handler.path} here."),
    "in another language": lambda handler, page: html("Huoltokatko", text=f"Sivu {handler.path} palaa pian."),
    "a picture": lambda handler, page: Response(
        b"\x89PNG\r\n\x1a\n\0\0", headers={"Content-Type": "image/png"}
    ),
    "cut short": lambda handler, page: page[: len(page) // 2],
    "401": lambda handler, page: Response(status=401),
    "403": lambda handler, page: Response(status=403),
    "500": lambda handler, page: Response(status=500),
    "no answer": lambda handler, page: None,
}


def break_pages(server, outage, paths):
    healthy = site()
    for path in paths:
        server.routes[path] = lambda handler, page=healthy[path]: OUTAGES[outage](handler, page)
        server.routes[f"/docs/login?next={path}"] = SIGN_IN
    server.routes |= ELSEWHERE


def texts(shelf, library="kiln"):
    return {page.page: shelf.read(page.ref) for page in shelf.pages(library)}


def age(shelf):
    """As if another release of docshelf had stored the pages."""
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute(
            "UPDATE pages SET stamp = json_remove(json_set(stamp, '$.reader', '0.0.1'), "
            "'$.signs', '$.gist', '$.wording')"
        )


def advised(message):
    """The arguments of the command that a message recommends."""
    return shlex.split(re.findall("`docshelf ([^`]+)`", message)[-1])
