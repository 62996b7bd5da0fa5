"""Small inputs on which other tools have failed. Each folder of cases/ is one, with its right result.

A case's expect.json has:

- `headings`: every heading path in order, or null for any
- `must_contain` and `must_not_contain`: pieces of the stored text
- `queries`: for each question `q`, the text that its best hit holds, `top_contains`
- `entry`, if the case is a site: the path to add, while site/ is served

A case with before/ and after/ is added as the first, changed into the second, and refreshed.
"""

import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CASES = sorted(filter(Path.is_dir, Path(__file__).with_name("cases").iterdir()))


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


def lay_out(source, docs):
    """Copied, so that the case is read without this repository's settings or its own expect.json."""
    shutil.rmtree(docs, ignore_errors=True)
    ignore = shutil.ignore_patterns("expect.json")
    return shutil.copytree(source, docs, ignore=ignore, copy_function=shutil.copyfile)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, shelf, tmp_path):
    expected = json.loads((case / "expect.json").read_bytes())
    docs = tmp_path / "docs"
    if "entry" in expected:
        with served(case / "site") as origin:
            shelf.add(origin + expected["entry"], name="case")
    elif (case / "before").is_dir():
        shelf.add(lay_out(case / "before", docs), name="case")
        lay_out(case / "after", docs)
        shelf.refresh("case")
    else:
        shelf.add(lay_out(case, docs), name="case")

    if expected["headings"] is not None:
        assert [list(each.headings) for each in shelf.toc("case") if each.headings] == expected["headings"]
    stored = "\n".join(shelf.read(page.ref) for page in shelf.pages("case"))
    for text in expected["must_contain"]:
        assert text in stored
    for text in expected["must_not_contain"]:
        assert text not in stored
    for query in expected["queries"]:
        assert query["top_contains"] in shelf.search(query["q"], "case")[0].text, query["q"]
