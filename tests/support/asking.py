"""Fixtures: a small shelf, and a model server to ask about it."""

import re

import pytest

from docshelf import Shelf
from tests.support.models.server import MODELS, OPENAI_MODEL, model_server

__all__ = ["model_server"]

FOODS = ["rice", "beans", "lentils", "barley", "oats", "millet", "quinoa", "peas", "corn", "leeks", "squash"]
PAGES = {
    "timeouts.md": """\
# Timeouts

Every request has a timeout of five seconds unless you choose another.

## Setting a timeout

Pass `timeout` in seconds to `fetch`.

```python
fetch(url, timeout=10)
```

## Timeouts in async code

In async code, wrap the awaited call in `deadline(seconds)` to give it a timeout.
""",
    "async.md": """\
# Async

## Async uploads

In async code, `await upload(path)` sends a file.

## Async cookies

In async code, the cookie jar is shared between tasks.
""",
    "auth.md": """\
# Authentication

## Passwords

Give `password` to log in. It is never written to the log.

## Terminal tricks

A banner may hold \x1b[2J escape codes, &#x202e; overrides, [bold red]markup[/] and a <placeholder>.
""",
    "recipes.md": "# Recipes\n\n"
    + "".join(
        f"## Cooking {food}\n\n"
        + " ".join(f"Stir the {food} for {len(food) * n} minutes." for n in range(1, 13))
        + "\n\n"
        for food in FOODS
    ),
}


@pytest.fixture
def server(model_server):
    return model_server


@pytest.fixture
def own_openai(server, monkeypatch):
    """The stand-in counts as OpenAI's own service, not as an imitator."""
    monkeypatch.setattr("docshelf.assistant.providers.openai_compatible._OWN_HOST", re.compile("127.0.0.1"))
    return OPENAI_MODEL


@pytest.fixture(params=[*MODELS, OPENAI_MODEL])
def model(request, server):
    return request.getfixturevalue("own_openai") if request.param == OPENAI_MODEL else request.param


@pytest.fixture(scope="session")
def shelf_home(tmp_path_factory):
    """A shelf of two made-up libraries: `web`, and `private`, which questions about `web` must not reach."""
    folder = tmp_path_factory.mktemp("assistant")
    shelf = Shelf(folder / "shelf")
    for name, pages in {
        "web": PAGES,
        "private": {"notes.md": "# Notes\n\nThe vault code is 7431.\n"},
    }.items():
        (folder / name).mkdir()
        for page, text in pages.items():
            (folder / name / page).write_text(text, encoding="utf-8")
        shelf.add(str(folder / name))
    return folder / "shelf"


@pytest.fixture
def shelf(shelf_home, monkeypatch):
    monkeypatch.setenv("DOCSHELF_HOME", str(shelf_home))
    return Shelf(shelf_home)


@pytest.fixture
def no_key(server, monkeypatch, tmp_path):
    for name in ["API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"]:
        monkeypatch.delenv(f"ANTHROPIC_{name}", raising=False)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
