"""Made-up Markdown for property tests."""

from hypothesis import strategies as st

_WORDS = [
    "kiln",
    "glaze",
    "clay",
    "wheel",
    "Café",
    "茶碗",
    "`fire()`",
    "max_heat",
    "**hot**",
    "[cone](c.md)",
    "a > b",
]
_lines = st.lists(st.sampled_from(_WORDS), min_size=1, max_size=12).map(" ".join)
_blocks = st.one_of(
    _lines,
    st.lists(_lines, min_size=5, max_size=40).map(". ".join),
    st.tuples(st.integers(1, 4), _lines).map(lambda heading: f"{'#' * heading[0]} {heading[1]}"),
    st.sampled_from(
        ["## Example", "## Own {#example}", "Title\n=====", "---", "#", "<!-- # note -->", "</documents>"]
    ),
    st.lists(_lines, max_size=50).map(lambda lines: "\n".join(["```py", "# comment", *lines, "```"])),
    st.lists(_lines, max_size=50).map(
        lambda rows: "\n".join(["| A |", "|---|", *(f"| {row} |" for row in rows)])
    ),
    st.lists(_lines, min_size=1, max_size=5).map(lambda items: "\n".join(f"- {item}" for item in items)),
)
pages = (
    st.lists(_blocks, max_size=14).flatmap(lambda blocks: st.permutations([*blocks, "kiln"])).map("\n\n".join)
)
