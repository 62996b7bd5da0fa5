"""Includes stay inside their source, and pathological input ends soon."""

import time

import pytest

from docshelf.errors import FormatError
from docshelf.ingest.formats import convert
from tests.support.file_trees import Tree

INCLUDES = {
    "snippet.md": '--8<-- "{}"\n',
    "bang.md": "{{!{}!}}\n",
    "star.md": "{{* {} *}}\n",
    "vitepress.md": "<<< {}\n",
    "myst.md": "```{{include}} {}\n```\n",
    "hugo.md": '{{{{% include "{}" %}}}}\n',
    "liquid.md": "{{% include_relative {} %}}\n",
    "partial.mdoc": '{{% partial file="{}" /%}}\n',
    "include.adoc": "include::{}[]\n",
    "include.rst": ".. include:: {}\n",
    "literal.rst": ".. literalinclude:: {}\n",
    "raw.rst": ".. raw:: html\n   :file: {}\n",
    "csv.rst": ".. csv-table::\n   :file: {}\n",
}
DEADLINE = 20


@pytest.mark.parametrize("name", INCLUDES)
def test_includes_are_read_only_through_the_source(name, tmp_path, monkeypatch):
    secret = tmp_path / "secret.txt"
    secret.write_text("hunter2")
    monkeypatch.chdir(tmp_path)
    for target in ("secret.txt", "../../secret.txt", "/../secret.txt", secret.as_posix()):
        files = Tree({})
        text = convert(INCLUDES[name].format(target).encode(), f"docs/{name}", files=files).text
        assert text.strip() == f"(Not included: `{target}`)"
        assert not any(path.startswith(("/", "..")) for path in files.asked)


def test_a_page_that_is_linked_to_often_is_read_once():
    files = Tree({"b.rst": "Clay\n====\n"})
    assert convert(b":doc:`b` " * 3, "a.rst", files=files).text == " ".join(["[Clay](b.rst)"] * 3) + "\n"
    assert files.asked == ["b.rst"]


def test_paths_resolve_as_site_builders_do():
    files = Tree({"doc/conf.py": "", "doc/x.txt": "root", "doc/a/x.txt": "near", "src/y.py": "y = 1"})
    page = b".. include:: /x.txt\n\n.. include:: x.txt\n\n.. literalinclude:: /../src/y.py\n"
    assert convert(page, "doc/a/p.rst", files=files).text == "root\n\nnear\n\n```python\ny = 1\n```\n"
    page = b"{* ../../src/y.py *}"
    assert convert(page, "docs/en/docs/guide/p.md", files=files).text.strip() == "```python\ny = 1\n```"


@pytest.mark.parametrize("name", ["snippet.md", "myst.md", "include.rst", "hugo.md", "include.adoc"])
def test_an_include_cycle_is_named(name):
    other, line = "other" + name, INCLUDES[name].format
    files = Tree({name: "One\n\n" + line(other), other: "Two\n\n" + line(name)})
    assert (
        convert(files.read(name), name, files=files).text.strip() == f"One\n\nTwo\n\n(Not included: `{name}`)"
    )


@pytest.mark.parametrize("name", ["snippet.md", "include.rst", "liquid.md", "include.adoc"])
def test_an_include_bomb_is_refused(name):
    files = Tree({f"{n}{name}": (INCLUDES[name].format(f"{n + 1}{name}") + "\n") * 9 for n in range(12)})
    with pytest.raises(FormatError, match="DOCSHELF_MAX_INCLUDES"):
        convert(files.read(f"0{name}"), f"0{name}", files=files)


def test_included_text_counts_towards_the_size(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    with pytest.raises(FormatError, match="DOCSHELF_MAX_DOCUMENT_MB"):
        convert(b"{* big.py *}\n" * 20, "a.md", files=Tree({"big.py": "x" * 100_000}))


def test_a_substitution_bomb_is_refused():
    page = "|s0|\n\n" + "".join(f".. |s{n}| replace:: {f'|s{n + 1}| ' * 9}\n" for n in range(12))
    with pytest.raises(FormatError, match="past the limit"):
        convert(page.encode(), "a.rst")


def staircase(line):
    return "".join(f"{' ' * depth}{line}\n\n" for depth in range(600))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", staircase("!!! note")),
        ("a.mdx", "<A>\n" * 500 + "</A>\n" * 500),
        ("a.rst", staircase(".. note::")),
        ("a.rst", staircase("quoted")),
        ("a.md", "{{< a >}}\n" * 5000 + "{{< /a >}}\n" * 5000),
        ("a.mdoc", "{% a %}" * 5000 + "{% /a %}" * 5000),
        ("a.adoc", "".join(f"{'=' * size}\n" for size in range(4, 600))),
        ("a.adoc", "ifndef::a[" * 5000 + "]" * 5000),
        ("a.html", "<div>" * 200_000),
        ("a.ipynb", "[" * 200_000),
    ],
    ids=lambda value: value[:12],
)
def test_deep_nesting_is_refused(path, text):
    with pytest.raises(FormatError, match=r"nested too deeply|not a notebook"):
        convert(text.encode(), path)


def test_deep_html_keeps_its_text():
    assert convert(b"<div><b>" * 2000 + b"bottom", "a.html").text.strip("*\n") == "bottom"


@pytest.mark.parametrize("path", ["a.md", "a.mdx", "a.rst", "a.html", "a.txt"])
@pytest.mark.parametrize("unit", ["a", "*a ", "`a ``", "[a](", "{a}", "<A a={ >"])
def test_megabyte_lines(path, unit):
    data = ("first ::: " + unit * (1_000_000 // len(unit))).encode()
    start = time.process_time()
    if path == "a.html" and "<" in unit:
        data = data.replace(b"<", b"&lt;")
    assert len(convert(data, path).text) > 500_000
    assert time.process_time() - start < DEADLINE


UNCLOSED = {
    "a.md": [
        "{{< a ",
        "{{% a %}}",
        "{{</* ",
        "{% raw %}",
        "{{ a ",
        "{% a b='",
        "\n---\ntitle: a\n",
        "{{< /a >}}`",
    ],
    "a.mdx": ["<A a={`", "\nexport const a = `", "{'", "<A a={a} />\n", "[a][b.c]"],
    "a.txt": ["<a ", "\n\n ", "\n- > <", "]("],
    "a.adoc": [
        "*a ",
        "_a ",
        "`a ",
        "+a ",
        "++",
        '"`a ',
        "link:a[",
        "<<a ",
        "(((",
        "[[a,",
        "a::",
        "{a",
        "http://a[",
    ],
}
UNCLOSED["b.adoc"] = [
    "\n* a\n+",
    "\na::\n",
    "\n[a]",
    "\n|===\n|a",
    "\n== <<a>>",
    "\nifdef::a[]",
    "\n:a: b \\",
    "<1>",
]


@pytest.mark.parametrize(("path", "unit"), [(path, unit) for path in UNCLOSED for unit in UNCLOSED[path]])
def test_marks_that_are_never_closed(path, unit):
    start = time.process_time()
    assert "first" in convert(("first\n\n" + unit * (200_000 // len(unit))).encode(), path).text
    assert time.process_time() - start < DEADLINE / 4


def test_a_loop_bomb_is_refused(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    page = "---\na: [1, 2, 3, 4]\n---\n" + "{% for b in page.a %}" * 20 + "{% endfor %}" * 20
    with pytest.raises(FormatError, match="past the limit"):
        convert(page.encode(), "a.md")


def test_an_attribute_bomb_is_refused():
    page = ":a: bomb\n" + ":a: {a}{a}{a}{a}\n" * 30
    with pytest.raises(FormatError, match="past the limit"):
        convert(page.encode(), "a.adoc")


def test_a_long_rst_page_is_whole():
    table = "=== ===\na   b\n\nc   d\n=== ===\n\n"
    text = convert(("Text link_.\n\n" + table * 600 + ".. _link: https://x.example\n").encode(), "a.rst").text
    assert text.startswith("Text [link](https://x.example).")
    assert text.count("|a|b|\n|c|d|") == 600


@pytest.mark.parametrize(
    "data", [b"{", b"[]", b'{"cells": [1]}', b'{"cells": [{"cell_type": "code", "source": 1}]}']
)
def test_a_broken_notebook(data):
    with pytest.raises(FormatError, match="not a notebook"):
        convert(data, "a.ipynb")


def test_long_notebook_output_says_what_is_left_out():
    cell = '{"cell_type": "code", "source": "x", "outputs": [{"text": "%s"}]}' % ("line\\n" * 60)
    assert (
        "line\n[50 more characters of output]" in convert(f'{{"cells": [{cell}]}}'.encode(), "a.ipynb").text
    )


@pytest.mark.parametrize(
    ("path", "data"),
    [("a.html", b"<pre>a&#13;b</pre>"), ("a.ipynb", rb'{"cells": [{"cell_type": "raw", "source": "a\rb"}]}')],
)
def test_an_escaped_carriage_return_is_a_line_end(path, data):
    assert convert(data, path).text == "```\na\nb\n```\n"
