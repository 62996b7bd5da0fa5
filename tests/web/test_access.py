"""Each action asks whether the server allows it."""

import httpx2
import pytest

from tests.web.conftest import serving

BACKOFF = "tidewater/guide/retries.md#backoff"
NOT_REMOTE = [
    ("add", {"source": "."}),
    ("add", {"source": "pypi:glaze", "name": "tidewater"}),
    ("add", {"source": "pypi:glaze", "include": ["*"]}),
    ("add", {"source": "pypi:glaze", "embedder": "./model"}),
    ("refresh", {"library": "tidewater"}),
    ("remove", {"library": "tidewater"}),
    ("changes", {"library": "tidewater", "since": "1", "used": True}),
]
NOT_READ_ONLY = [
    ("add", {"source": "pypi:glaze"}),
    ("refresh", {"library": "tidewater"}),
    ("embed", {"library": "tidewater"}),
    ("remove", {"library": "tidewater"}),
    ("save_picks", {"name": "other", "picks": [BACKOFF]}),
    ("remove_picks", {"name": "waits"}),
]


@pytest.mark.parametrize(
    ("manner", "refused"), [({"host": "127.0.0.1"}, NOT_REMOTE), ({"is_read_only": True}, NOT_READ_ONLY)]
)
def test_what_is_not_allowed_is_refused_and_no_chat_is_shown_or_kept(stocked, manner, refused):
    stocked.picks.save("waits", [BACKOFF])
    (own := stocked.chat()).ask("jitter")
    chats = [("chats", {}), ("open_chat", {"id": own.id}), ("chat", {"question": "cron", "id": own.id})]
    before = stocked.libraries(), stocked.picks.list(), stocked.saved_chats.list()
    with (
        serving(stocked, **manner) as server,
        httpx2.Client(base_url=server.origin, trust_env=False) as client,
    ):
        client.headers["Authorization"] = f"Bearer {server.key}"
        for action, fields in [*refused, *chats]:
            assert client.post(f"/api/{action}", json=fields).status_code == 403, (action, fields)
        assert '"is_kept":true' in client.post("/api/chat", json={"question": "cron"}).text
    assert (stocked.libraries(), stocked.picks.list(), stocked.saved_chats.list()) == before
