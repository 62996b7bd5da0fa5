import pytest

from docshelf.changes.signatures import signature_changes


@pytest.mark.parametrize(
    ("old", "new", "told", "breaking"),
    [
        ("def f(a, b=1)", "def f(a)", "no longer takes `b`", True),
        ("def f(a, b=1)", "def f(a, **options)", "no longer names `b`, which may still be passed on", False),
        ("def f(a, b=1)", "def f(a, b)", "now requires `b`", True),
        ("def f(a, b=1)", "def f(a, *, b=1)", "takes `b` by name only", True),
        ("def f(a, b=1)", "def f(a, b=2)", "`b` defaults to `2`, not `1`", True),
        ("def f(a)", "def f(b)", "takes `a` as `b`", True),
        ("def f(a)", "async def f(a)", "must now be awaited", True),
        ("def f(a: dict[str, int] = {})", "def f(a={}, b=(1, ','))", "also takes `b`", False),
        ("def f()", "@property\nf: int", "is now a property", True),
        ("def f(a, /)", "def f(b, /)", "", False),
        ("def f(a: List[int] = UNSET)", "def f(a: list[int] = MISSING) -> None", "", False),
        ("function f(a: A, b?: B): C", "function f(a: A, b: B): C", "now requires `b`", True),
        (
            "f<T extends () => void>(a: Map<A, B>, b?: B): C",
            "f(a: Map<A, B>): C",
            "no longer takes `b`",
            True,
        ),
        ("function f(a: A): C", "function f(a: A): Promise<C>", "must now be awaited", True),
        ("const f: (a: A) => C", "const f: (a: A, { b }?: B) => C", "also takes `argument 2`", False),
        ("function f(a: A): C", "function f(a: B): C", "is now `function f(a: B): C`", False),
    ],
)
def test_what_breaks_a_call(old, new, told, breaking):
    changes = signature_changes([old], [new], is_python=old.startswith("def"))
    assert [(each.text, each.breaking) for each in changes] == [(told, breaking)] * bool(told)
