"""A long section is read a stretch at a time, and each stretch reads as what it is."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.conftest import write

LARGEST_REPLY = 300_000  # bytes


def stretches(client, ref):
    fields = {"ref": ref}
    while fields:
        response = client.post("/api/read", json=fields)
        assert len(response.content) < LARGEST_REPLY
        yield (read := response.json()["result"])
        fields = read["later"] and {"ref": read["later"]["ref"], "line": read["later"]["line"]}


def html_of(read):
    return LexborHTMLParser("".join(section["html"] for section in read["sections"]))


def test_a_table_of_50_000_rows(client, call, shelf, tmp_path):
    rows = "".join(f"| E{number} | Fault {number} | {number % 7} |\n" for number in range(50_000))
    text = f"# Codes\n\nAll.\n\n| Code | Meaning | Level |\n|---|---|---|\n{rows}\n## After\n\nEnd.\n"
    shelf.add(write(tmp_path / "big", {"a.md": text}), embed=False)
    reads = list(stretches(client, "big/a.md#codes"))
    assert all(
        [th.text() for th in html_of(read).css("th")] == ["Code", "Meaning", "Level"] for read in reads
    )
    codes = [cell.text() for read in reads for cell in html_of(read).css("td:first-child")]
    assert codes == [f"E{number}" for number in range(50_000)]
    assert [read["sections"][0]["is_continued"] for read in reads[:2]] == [False, True]
    assert call("read", ref="big/a.md#codes", line=reads[3]["earlier"]["line"]) == reads[2]
    assert call("read", ref="big/a.md#after") == reads[-1]

    quoted = html_of(call("read", ref="big/a.md#codes", quote="E31234 | Fault 31234"))
    (row,) = (row for row in quoted.css("tr") if "E31234" in row.text())
    line = text.split("\n").index("| E31234 | Fault 31234 | 0 |") + 1
    assert row.attributes["data-lines"] == f"{line}-{line}"


@pytest.mark.parametrize(
    ("opening", "line", "closing", "holder"),
    [
        ("```text\n", "# entry{}\n", "```\n", "pre"),
        ("", "- entry{}\n", "", "li"),
        ("", "entry{}\n\n", "", "p"),
        ("<table>\n", "<tr><td>entry{}</td></tr>\n", "</table>\n", "td"),
    ],
)
def test_other_long_blocks_lose_nothing(client, shelf, tmp_path, opening, line, closing, holder):
    text = f"# Log\n\n{opening}{''.join(map(line.format, range(5000)))}{closing}"
    shelf.add(write(tmp_path / "big", {"a.md": text}), embed=False)
    reads = list(stretches(client, "big/a.md"))
    words = (
        " ".join(node.text() for read in reads for node in html_of(read).css(holder)).replace("#", "").split()
    )
    assert len(reads) > 1
    assert words == [f"entry{number}" for number in range(5000)]
