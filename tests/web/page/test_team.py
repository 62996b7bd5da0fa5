"""A team's page: over plain http, behind a proxy, with no chat on the server."""

import itertools
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.support.models.server import text_of
from tests.web.conftest import serving
from tests.web.page.controls import (
    BACKOFF,
    RETRIES,
    TEAM_HOST,
    ask,
    button,
    expect_answers,
    press,
    reload,
    tab,
    tick,
    type_in,
    wait_until_started,
)

LOOPBACK = "127.0.0.1"


@contextmanager
def proxy_to(*servers):
    """Serves them under /docs/, and sends each question of a chat to another one."""
    turns = itertools.cycle(servers)

    class Forward(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_GET(self):
            if not self.path.startswith("/docs/"):
                return self.send_error(404)
            server = next(turns) if self.path.endswith("/chat") else servers[0]
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(LOOPBACK, server.origin.rpartition(":")[2])) as connection:
                connection.request(self.command, self.path.removeprefix("/docs"), body, dict(self.headers))
                response = connection.getresponse()
                self.send_response(response.status)
                self.send_header("Content-Type", response.headers["Content-Type"])
                self.end_headers()
                return self.wfile.write(response.read())

        do_POST = do_GET

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 64

    with Proxy((LOOPBACK, 0), Forward) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://{TEAM_HOST}:{proxy.server_port}/docs/"
        proxy.shutdown()


def test_a_chat_stays_in_the_browser_across_read_only_servers(page, browser, stocked, model_server):
    stocked.chat().ask("The operator's own question about cron")
    with (
        serving(stocked, host=LOOPBACK, is_read_only=True) as first,
        serving(stocked, host=LOOPBACK, is_read_only=True) as second,
        proxy_to(first, second) as address,
    ):
        page.goto(f"{address}#{RETRIES}")
        assert page.evaluate("[isSecureContext, typeof navigator.clipboard]") == [False, "undefined"]
        expect(page.locator("#key")).to_be_focused()
        expect(page.locator("input:visible")).to_have_count(1)
        page.keyboard.type(f"{first.key}\n")
        wait_until_started(page)
        tick(page, "Backoff")
        button(page, "Copy context").click()
        expect(page.locator("#toasts")).to_contain_text("Copied")
        tab(page, "Answer").click()
        page.locator("#follow-up").press("ControlOrMeta+v")
        expect(page.locator("#follow-up")).to_have_value(stocked.context(picks=[BACKOFF]).text)

        ask(page, "What is jitter?")
        expect_answers(page, "What is jitter?")
        reload(page)
        type_in(page, "#follow-up", "and how long?\n")
        expect_answers(page, "What is jitter?", "and how long?")
        assert "What is jitter?" in text_of(model_server.requests[-1])
        button(page, "New chat").click()
        button(page, "Saved chats").click()
        expect(page.locator("#chats .label")).to_have_text(["What is jitter?"])
        button(page, "Resume What is jitter?").click()
        expect_answers(page, "What is jitter?", "and how long?")
        button(page, "Saved chats").click()
        button(page, "Remove What is jitter?").click()
        button(page, "Remove").click()
        expect(page.locator("#chats")).to_have_text("None yet.")
        press(page, "Escape")

        tab(page, "Libraries").click()
        expect(page.locator("li.card button")).to_have_text(["Changes"])
        for hidden in ("#show-add", "#show-save", "#changes-used"):
            expect(page.locator(hidden)).to_be_hidden()
    assert len(stocked.saved_chats.list()) == 1


def test_a_writable_team_server_offers_packages_only(page, stocked):
    with serving(stocked, host=LOOPBACK) as server:
        page.goto(f"{server.url}#key={server.key}")
        wait_until_started(page)
        assert "key" not in page.url
        tab(page, "Libraries").click()
        expect(page.locator("li.card button")).to_have_text(["Embed", "Changes"])
        button(page, "Add library").click()
        expect(page.locator("#add-dialog :is(input, select, textarea):visible")).to_have_count(1)
        page.keyboard.type("./docs\n")
        expect(page.locator(".job .error")).to_contain_text("Only pypi: and npm: packages")
