import subprocess
import sys
import time
import traceback

import httpx2
import pydantic
import pytest

from docshelf.retrieval.search.error_reports import read_error

PYTHON = """\
Traceback (most recent call last):
  File "/srv/shop/.venv/lib/python3.12/site-packages/starlette/routing.py", line 74, in app
    response = await f(request)
               ^^^^^^^^^^^^^^^^
  File "/srv/shop/billing/invoices.py", line 412, in fetch_invoice
    return client.post(url)
  File "/srv/shop/.venv/lib/python3.12/site-packages/httpx/_client.py", line 1144, in post
    return self.request(
  File "/usr/lib/python3.12/contextlib.py", line 158, in __exit__
    self.gen.throw(value)
  File "/srv/shop/.venv/lib/python3.12/site-packages/httpcore/_sync/http11.py", line 9, in _receive
    raise mapped_exc(message) from exc
RuntimeError: Cannot send a request, as the client has been closed.
"""
NODE = """\
/srv/shop/server.cjs:9
  throw new Error("setup failed", { cause: e });
  ^

Error: setup failed
    at Object.<anonymous> (/srv/shop/server.cjs:9:87)
    ... 3 lines matching cause stack trace ...
    at node:internal/main/run_main_module:28:49 {
  [cause]: FastifyError [Error]: Method 'GET' already declared for route '/invoices'
      at Object.addNewRoute (/srv/shop/node_modules/fastify/lib/route.js:382:19)
      at Object._get [as get] (/srv/shop/node_modules/fastify/fastify.js:202:34)
      at Object.<anonymous> (/srv/shop/server.cjs:7:56) {
    code: 'FST_ERR_DUPLICATED_ROUTE',
    statusCode: 500
  }
}

Node.js v20.20.2
"""


def each_line(prefix):
    return lambda text: "".join(
        prefix.format(n=n % 10) + line for n, line in enumerate(text.splitlines(True))
    )


def test_a_traceback_is_searched_by_its_error_and_the_call_into_the_library():
    report = read_error(PYTHON)
    error = "RuntimeError: Cannot send a request, as the client has been closed."
    assert report.packages == ("httpx", "httpcore", "starlette")
    assert report.question(["httpx"]) == f"{error} post"
    assert report.question(["flask"]) == error


def test_a_node_stack_gives_its_cause_and_code():
    report = read_error(NODE)
    assert report.packages == ("fastify",)
    assert report.question(["fastify"]) == (
        "Error: setup failed FastifyError: Method 'GET' already declared for route "
        "FST_ERR_DUPLICATED_ROUTE get"
    )


@pytest.mark.parametrize("text", [PYTHON, NODE], ids=["python", "node"])
@pytest.mark.parametrize(
    "as_pasted",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("Error", "\x1b[1;31mError\x1b[0m"),
        lambda text: f"```\n{text}```",
        lambda text: f"$ make run\n2027-01-02 10:00:01,250 ERROR shop could not fetch the invoice\n{text}",
        each_line("web-1  | "),
        each_line("2027-01-02T10:00:0{n}.000Z "),
        each_line("Jan 02 10:00:0{n} box gunicorn[812]: "),
        each_line("shop:dev: "),
        each_line("> "),
        each_line("    "),
    ],
)
def test_what_is_around_the_lines_changes_nothing(text, as_pasted):
    assert read_error(as_pasted(text)) == read_error(text)


@pytest.mark.parametrize("text", [PYTHON, NODE], ids=["python", "node"])
def test_a_persons_words_count(text):
    report = read_error(f"This happens after the lifespan ends:\n{text}How do I share one instance?")
    assert report.errors == read_error(text).errors
    assert report.question([]).startswith(
        "This happens after the lifespan ends: How do I share one instance?"
    )


def test_a_paste_may_lack_its_start_or_its_end():
    lines = PYTHON.splitlines()
    assert read_error("\n".join(lines[7:])).errors == read_error(PYTHON).errors
    assert read_error("\n".join(lines[:8])).question(["httpx"]) == "post"


@pytest.mark.parametrize(
    ("frame", "packages"),
    [
        (r'  File "C:\Users\A B\app\.venv\Lib\site-packages\yaml\scanner.py", line 3, in scan', ("yaml",)),
        ('  File "/usr/lib/python3/dist-packages/six.py", line 3, in reraise', ("six",)),
        ('  File "/srv/httpx/main.py", line 3, in main', ()),
        (
            "File ~/env/lib/python3.12/site-packages/pandas/core/frame.py:41, in DataFrame.merge(self)",
            ("pandas",),
        ),
    ],
)
def test_python_frames_name_installed_packages_only(frame, packages):
    assert read_error(f"{frame}\n    run()\nKeyError: 'a'").packages == packages


@pytest.mark.parametrize(
    ("place", "packages"),
    [
        (
            "f (/a/node_modules/.pnpm/@hono+node-server@1.2.0/node_modules/@hono/node-server/x.js:1:2)",
            ("@hono/node-server",),
        ),
        (r"async f (C:\a b\node_modules\@scope\name\x.js:1:2)", ("@scope/name",)),
        ("file:///a/node_modules/express/node_modules/qs/x.js:1:2", ("qs",)),
        (
            "f (http://localhost:5173/node_modules/.vite/deps/@tanstack_react-query.js?v=1:1:2)",
            ("@tanstack/react-query",),
        ),
        ("f (/a/zod/x.js:1:2)", ()),
    ],
)
def test_node_frames_name_installed_packages_only(place, packages):
    assert read_error(f"TypeError: no\n    at {place}").packages == packages


@pytest.mark.parametrize(
    "ending",
    [
        "billing.errors.Declined: no funds",
        "json.decoder.JSONDecodeError: Expecting value",
        "ImportError: cannot import name 'a' from 'helpers' (/srv/helpers.py)",
    ],
)
def test_the_users_modules_and_the_standard_library_are_no_packages(ending):
    assert read_error(f'  File "/srv/billing/pay.py", line 3, in pay\n{ending}').packages == ()


def test_a_warning_before_an_error_is_beside_the_point():
    assert (
        read_error(f"/srv/a.py:4: UserWarning: slow\n  run()\n{PYTHON}").errors == read_error(PYTHON).errors
    )


def test_a_folder_of_the_users_may_have_a_packages_name():
    error = "ImportError: cannot import name 'Markup' from 'flask' (/env/site-packages/flask/__init__.py)"
    assert read_error(f'  File "/srv/flask/app.py", line 3, in <module>\n{error}').packages == ("flask",)


def test_the_paragraphs_before_a_link_to_the_docs_are_no_remarks():
    link = "For further information visit https://errors.kiln.example/u/too-hot"
    report = read_error(f"kiln.HeatError: Too hot\n\nIf you got this by hand, stop.\n\n{link}\nWhy is that?")
    assert report.question([]) == "Why is that? HeatError: Too hot too-hot"


def test_a_real_group_of_chained_errors_is_about_its_member():
    try:
        httpx2.Client(trust_env=False).get("invoices")
    except httpx2.HTTPError as error:
        text = "".join(traceback.format_exception(ExceptionGroup("unhandled errors in a TaskGroup", [error])))
    report = read_error(text)
    assert report.packages[0] == "httpx2"
    assert [error.partition(":")[0] for error in report.errors] == ["UnsupportedProtocol"]


def test_a_real_message_of_several_lines_loses_the_users_values():
    with pytest.raises(pydantic.ValidationError) as raised:
        pydantic.create_model("Invoice", amount=int)(amount="twelve")
    report = read_error("".join(traceback.format_exception(raised.value)))
    question = report.question(["pydantic"])
    assert report.packages == ("pydantic_core", "pydantic")
    assert "valid integer" in question and "int_parsing" in question
    assert not any(word in question for word in ("Invoice", "amount", "twelve", "http"))


def test_real_output_of_pytest(tmp_path):
    (tmp_path / "test_invoice.py").write_text(
        "from packaging.version import Version\ndef test_invoice():\n    Version('one')\n"
    )
    command = [sys.executable, "-m", "pytest", "--color=yes", "--disable-plugin-autoload"]
    report = read_error(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)
    assert report.packages == ("packaging",)
    assert report.question(["packaging"]) == "InvalidVersion: Invalid version: 'one'"


def test_a_warning_is_read_without_the_line_that_caused_it():
    report = read_error(
        "/srv/invoices.py:4: PydanticDeprecatedSince20: `dict` is deprecated\n  total = a.dict()"
    )
    assert report.question([]) == "PydanticDeprecatedSince20: `dict` is deprecated"


@pytest.mark.parametrize(
    "place", ["src/invoice.ts(2,3): error", "\x1b[96msrc/invoice.ts\x1b[0m:2:3 - \x1b[91merror\x1b[0m"]
)
def test_tsc_plain_and_pretty(place):
    report = read_error(
        f"{place} TS2339: Property 'deepPartial' does not exist "
        "on type 'ZodObject<{ total: ZodString; }>'.\n\n"
        "2 invoice.deepPartial();\n          ~~~~~~~~~~~\n\n"
        "  node_modules/zod/v4/classic/schemas.d.cts:530:25\n    530 export declare function object();\n\n"
        "Found 1 error in src/invoice.ts:2\n"
    )
    assert (
        report.question(["zod"])
        == "TS2339: Property 'deepPartial' does not exist on type 'ZodObject'. object"
    )
    assert report.packages == ("zod",)
    assert report.missing == (("deepPartial", "", "ZodObject"),)


@pytest.mark.parametrize(
    "question",
    [
        "How do I handle httpx.ReadTimeout errors?",
        "ValidationError: how do I change its message?",
        "httpx.Client: setting a timeout",
        "Error: handling",
        "question: what does a traceback look like at 10:30:15?",
        "TypeError",
        "what is in settings.py:\nDEBUG: true",
    ],
)
def test_an_ordinary_question_is_no_report(question):
    assert read_error(question) is None


@pytest.mark.parametrize(
    "piece", ["a", "a.", " ", "at ", "(", "a: ", "/a", "| ", "Error: x\n", "<a", '"', "1:"]
)
def test_time_is_linear(piece):
    read_error(PYTHON)
    start = time.process_time()
    read_error(f"ValueError: {piece * (10_000 // len(piece))}\n" + f"{piece * (1900 // len(piece))}\n" * 20)
    assert time.process_time() - start < 1
