import pytest

from docshelf.answers.doc_tools import SEARCH
from docshelf.assistant.written_calls import CallFilter
from tests.support.models.wire import pieces

CALL = '{"name": "search", "arguments": {"query": "tea"}}'


def filtered(text, size):
    shown = []
    calls = CallFilter([SEARCH], shown.append, bare=True)
    for piece in pieces(text, size):
        calls.write(piece)
    streamed = "".join(shown)
    return calls.close(), streamed, "".join(shown)


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ("", CALL),
        ("", f"{CALL}\n\nThis will find it."),
        ("I will look.\n", f"```json\n[{CALL}]\n```"),
        ("I will look. ", f"<tool_call>\n{CALL}\n</tool_call>"),
        ("", f"[TOOL_CALLS] [{CALL}]"),
        ("", "{'type': 'function', 'name': 'search', 'parameters': {'query': 'tea'}}"),
        ("", '{"function": {"name": "search", "arguments": "{\\"query\\": \\"tea\\"}"}}'),
        ("", '<function=search>{"query": "tea"}</function>'),
        ("", "<tool_call><function=search><parameter=query>\ntea\n</parameter></function></tool_call>"),
        ("", '[search(query="tea")]'),
        ("", '{"query": "tea"}'),
    ],
)
def test_a_call_is_read_and_not_shown(before, call):
    for size in (1, 7, 999):
        calls, _, shown = filtered(before + call, size)
        assert ([(each.name, each.arguments) for each in calls], shown) == (
            [("search", {"query": "tea"})],
            before,
        )


def test_a_call_that_cannot_be_read_is_not_shown():
    assert filtered(CALL[:-9], 7) == filtered("<tool_call>tea", 7) == ([], "", "")


@pytest.mark.parametrize(
    ("text", "streams"),
    [
        ("Qwen wraps a call in `<tool_call>` tags. [1]", True),
        ('Send this:\n```json\n{"query": "tea"}\n```\nDone.', True),
        ('```json\n{"name": "tea", "arguments": {}}\n```\nDone.', True),
        ('search("tea") gives a match. [1]', False),
        (f"A call looks like this:\n```json\n{CALL}\n```\nPass it on.", False),
        ("a <", False),
    ],
)
def test_an_answer_is_left_whole(text, streams):
    for size in (7, 999):
        calls, streamed, shown = filtered(text, size)
        assert (calls, shown, streamed == text) == (None, text, streams)
