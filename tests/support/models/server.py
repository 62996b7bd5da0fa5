"""A loopback stand-in for Claude (direct, Bedrock, Vertex), OpenAI-compatible servers and Ollama.

    with ModelServer() as server:
        os.environ.update(server.env)
        server.script("Hello", Turn(calls=[("add", {"a": 1, "b": 2})]), Turn(status=429))

It turns down what the real APIs turn down. With no script left, it answers from the passages it was sent,
with real citations. A test can instead import the `model_server` fixture, which also sets the environment.
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from tests.support.models import dialects, responses, rules, wire

KEY = "test-key"
MODELS = ["anthropic:claude-sonnet-5-6", "anthropic:claude-haiku-4-5", "openai:local", "ollama:local"]
OPENAI_MODEL = "openai:gpt-6-sol"
CLOUD_MODELS = ["bedrock:global.anthropic.claude-sonnet-5-6", "vertex:claude-sonnet-5-6"]


@dataclass
class Cite:
    """Text with a citation of the passage at `index`. Set `quote` or `source` to forge one."""

    text: str
    index: int = 0
    block: int = 0
    quote: str = ""
    source: str = ""


@dataclass
class Turn:
    text: str | list[str | Cite] = ""
    calls: list[tuple[str, object]] | tuple[()] = ()
    stop_reason: str = ""
    status: int = 200  # anything else sends `text` as the error's message
    broken: str = ""  # "end": the stream just ends; "error": it ends in an error; "hang": it never ends

    @property
    def segments(self):
        return self.text if isinstance(self.text, list) else [self.text] if self.text else []

    @property
    def reason(self):
        return self.stop_reason or ("tool_use" if self.calls else "end_turn")

    @property
    def plain_text(self):
        def written(cite):
            return (
                f'{cite.text} [{cite.index + 1}: "{cite.quote}"]'
                if cite.quote
                else f"{cite.text} [{cite.index + 1}]"
            )

        return "".join(segment if isinstance(segment, str) else written(segment) for segment in self.segments)

    @property
    def output_tokens(self):
        return len(self.plain_text) // 4 + 1


def passages(body):
    """The (ref, text) of each passage in a request, in either form."""
    if results := rules.search_results(body):
        return [(r["source"], "".join(block["text"] for block in r["content"])) for r in results]
    return re.findall(r'<passage number="\d+" ref="([^"]*)".*?>\n(.*?)\n</passage>', text_of(body), re.DOTALL)


def text_of(body):
    """All the plain text of a request's messages, tool results included."""
    return "\n".join(block["text"] for block in rules.all_blocks(body) if block["type"] == "text")


def answer_from_passages(body):
    """Quotes a line from each of the first two passages of the latest message that has any."""
    found = passages(body)
    counts = (len(passages({"messages": [message]})) for message in reversed(rules.messages_of(body)))
    first = len(found) - next(filter(None, counts), 0)
    segments = []
    for index, (_, text) in list(enumerate(found))[first : first + 2]:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        line = next((line for line in lines if line[0].isalpha()), lines[0])[:200]
        blocks = rules.search_results(body)[index]["content"] if rules.search_results(body) else []
        block = next((number for number, block in enumerate(blocks) if line in block["text"]), 0)
        segments += [
            "\n\n" if segments else "The docs say: ",
            Cite(line, index, block, "" if blocks else line),
        ]
    return Turn(segments or "The documentation does not answer this.")


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # the body of each request for a reply
        self.arrivals = []  # and when it came, by time.perf_counter()
        self.headers = None  # of the latest
        self.violations = []
        self.refusals = []  # of what a client can learn only by trying
        self.default = answer_from_passages
        self.window = 1_000_000  # in tokens of 4 bytes of the request; for Ollama, the model's largest
        self.cuts_silently = False  # what the OpenAI-compatible API does past the window
        self.is_ollama = False  # whether that API is Ollama's
        self.has_tools = True
        self.tools_refusal = (400, "this model does not support tools")
        self.bars_tools = True  # off, Claude refuses a tool_choice of none, as on Bedrock in 2025
        self.has_responses = True
        self.counts = lambda tokens: tokens  # the size of a prompt as it is reported
        self.ollama_model = {"template": "", "capabilities": ["completion", "tools", "vision"]}
        self.ollama_default = 4096  # the window of a request that sets none
        self.ollama_memory = 1_000_000  # the largest window that can be loaded
        self.ollama_loads = []  # the window of each loading of the model
        self.has_ollama_api = True  # off, it is a gateway that offers only chat completions, with no key
        self.streams = True  # off, Claude and chat completions reply whole, whatever they are asked
        self.closing = threading.Event()
        self.cached = {}
        self._script = []

    @property
    def env(self):
        """Points every provider here, with made-up credentials, so that no SDK goes looking for others."""
        return {
            **dict.fromkeys(["ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "OLLAMA_HOST"], self.url),
            **dict.fromkeys(["ANTHROPIC_VERTEX_BASE_URL", "OPENAI_BASE_URL"], f"{self.url}/v1"),
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CLOUDSDK_AUTH_ACCESS_TOKEN"], KEY),
            **dict.fromkeys(
                ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_VERTEX_PROJECT_ID"], KEY
            ),
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "CLOUD_ML_REGION": "global",
            "DOCSHELF_MODEL": "",
            "NO_PROXY": "127.0.0.1",
        }

    def script(self, *turns):
        """Queues replies: strings, Turns, or functions from the request's body to either."""
        self._script += turns

    def next_turn(self, body):
        turn = self._script.pop(0) if self._script else self.default
        turn = turn(body) if callable(turn) else turn
        return Turn(turn) if isinstance(turn, str) else turn

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def model_server(monkeypatch):
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.violations == []


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        if not self.server.has_ollama_api:
            return self.send_error(404)
        loaded = [{"name": "local:latest", "context_length": size} for size in self.server.ollama_loads[-1:]]
        return self._json(200, {"version": "0.24.0"} if self.path == "/api/version" else {"models": loaded})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        body, tokens = json.loads(raw), len(raw) // 4
        if self.path.startswith("/api/") and not self.server.has_ollama_api:
            return self.send_error(404)
        if self.path == "/v1/responses" and not self.server.has_responses:
            return self.send_error(404)
        if self.path == "/api/show":
            able = [
                c for c in self.server.ollama_model["capabilities"] if c != "tools" or self.server.has_tools
            ]
            return self._json(200, self.server.ollama_model | {"capabilities": able})
        window = self._load(body) if self.path.startswith("/api/") else self.server.window
        if not window:
            return self._error(500, "model requires more system memory than is available")
        if self.path == "/api/generate":
            return self._json(200, {"done": True})
        self.server.arrivals.append(time.perf_counter())
        self.server.requests.append(body)
        self.server.headers = self.headers
        needs_key = self.path != "/api/chat" and self.server.has_ollama_api
        if needs_key and KEY not in self.headers.get("Authorization", ""):
            return self._error(401, f"invalid key: {self.headers.get('Authorization')}")
        model = body.get("model") or unquote(self.path)
        if violation := self._violation(body, model):
            self.server.violations.append(violation)
            return self._error(400, violation)
        if refusal := self._refusal(body, model):
            self.server.refusals.append(refusal[1])
            return self._error(*refusal)
        if "tools" in body and not self.server.has_tools:
            return self._error(*self.server.tools_refusal)
        cuts = {"/api/chat": body.get("truncate", True), "/v1/chat/completions": self.server.cuts_silently}
        if tokens > window and not cuts.get(self.path):
            refusal = {
                "/api/chat": "the input length exceeds the context length",
                "/v1/chat/completions": f"exceeds the available context size ({self.server.window} tokens)",
                "/v1/responses": "Your input exceeds the context window of this model.",
            }
            return self._error(400, refusal.get(self.path, "prompt is too long"))
        return self._reply(body, model, self.server.counts(min(tokens, window)))

    def _load(self, body):
        """The window that Ollama serves the request with. It loads the model again for each change."""
        window = min(body.get("options", {}).get("num_ctx", self.server.ollama_default), self.server.window)
        if window > self.server.ollama_memory:
            return None
        if self.server.ollama_loads[-1:] != [window]:
            self.server.ollama_loads.append(window)
        return window

    def _violation(self, body, model):
        match self.path:
            case "/api/chat":
                return rules.openai_violation(body)
            case "/v1/chat/completions":
                return rules.openai_violation(body) or dialects.violation(body)
            case "/v1/responses":
                return responses.violation(body)
        return rules.claude_violation(body, model)

    def _refusal(self, body, model):
        if self.path == "/v1/chat/completions":
            return dialects.refusal(body)
        if body.get("tool_choice") == {"type": "none"} and not self.server.bars_tools:
            return 400, "tool_choice: Input tag 'none' does not match any of the expected tags"
        if model.startswith("/model/anthropic."):
            return 400, "Invocation of this model ID with on-demand throughput isn’t supported."
        if model.startswith("/model/") and "output_config" in body and not rules.OLDER_MODEL.search(model):
            return 400, "output_config.format: Extra inputs are not permitted"
        return None

    def _reply(self, body, model, tokens):
        if self.path == "/v1/chat/completions" and self.server.is_ollama and self.server.has_ollama_api:
            turn = Turn("This reply is to a prompt that may have been cut.")
        elif body.get("max_tokens") == 1:
            turn = Turn("A", stop_reason="max_tokens")
        else:
            turn = self.server.next_turn(body)
        if turn.status != 200:
            return self._error(turn.status, turn.text or "Try later")
        if self.path == "/api/chat":
            frames = map(wire.json_line, wire.ollama_events(self._after_thinking(turn, body), tokens))
        elif self.path == "/v1/responses":
            events = list(responses.events(turn, body, tokens))
            if not self.server.streams:
                return self._json(200, events[-1]["response"])
            frames = map(wire.server_sent, events)
        elif self.path == "/v1/chat/completions":
            fingerprint = "fp_ollama" if self.server.is_ollama else None
            if not self.server.streams:
                return self._json(200, wire.openai_reply(turn, tokens))
            frames = map(wire.server_sent, wire.openai_events(turn, model, tokens, fingerprint))
        else:
            events = wire.claude_events(turn, body, model, self._claude_usage(body, tokens))
            if not self.server.streams:
                return self._json(200, wire.claude_reply(events))
            frames = map(wire.aws_frame if self.path.startswith("/model/") else wire.server_sent, events)
        self._start(200, "text/event-stream")
        with suppress(ConnectionError):  # a client may hang up
            for frame in frames:
                self.wfile.write(frame)
        return turn.broken == "hang" and self.server.closing.wait(60)

    def _after_thinking(self, turn, body):
        """Ollama's models think unless told not to. One that cannot stop then thinks in its answer."""
        template = self.server.ollama_model["template"]
        if "<think>" in template and body.get("think") is False and "$.Think " not in template:
            return replace(turn, text=["Let me see.</think>", *turn.segments])
        if "<think>" in template and body.get("think", True) and self.server.ollama_loads[-1] <= 4096:
            return Turn(stop_reason="max_tokens")
        return turn

    def _claude_usage(self, body, tokens):
        usage = {"input_tokens": tokens, "output_tokens": 1, "cache_read_input_tokens": None}
        if "cache_control" in body or "cache_control" in rules.blocks_of(body["messages"][-1])[-1]:
            prefixes = rules.signatures(body)[1:]
            read = min(tokens, max(self.server.cached.get(prefix, 0) for prefix in prefixes))
            self.server.cached[prefixes[-1]] = tokens
            usage |= {
                "input_tokens": 3,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": tokens - read,
            }
        return usage

    def _error(self, status, message):
        error = message if self.path == "/api/chat" else {"type": "error", "message": message}
        self._json(status, {"type": "error", "error": error})

    def _json(self, status, value):
        self._start(status, "application/json")
        self.wfile.write(json.dumps(value).encode())

    def _start(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
