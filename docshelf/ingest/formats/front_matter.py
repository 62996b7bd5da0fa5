"""The YAML or TOML that a page may start with, and what a reader sees of it."""

import re
from itertools import pairwise

from docshelf.fences import outside_code
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.fields import Fields, read_fields

_OPENING = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
# What themes print under the title, and the banner and tiles of a home page.
_SHOWN = re.compile(
    r"description|subtitle|lead|intro|(myst\.)?html_meta\.description( lang=en)?"
    r"|hero\.(name|text|tagline|actions\.\d+\.text)|features\.\d+\.(title|details)|banner\.content"
)
_SHOWN_AS_CODE = re.compile(r"(params\.(\w+\.)?)?signatures?(\.\d+)?|api|openapi")
_TITLE = re.compile(r"(?:\s*+<!--.*?-->)?+\s*+(?:# .*+|.++\n=+ *+)(?:\n|\Z)")
_LATER_OPENING = re.compile(r"\n---\n[a-z_][\w-]*+:\s")
_NAMES_A_PAGE = {"title", "url", "slug", "source", "source_url", "description"}
_LONGEST_LATER = 100  # lines


def read_front_matter(text: str) -> tuple[Fields, str]:
    """The fields, and the rest. Prose between two rules is not front matter."""
    if not (opening := _OPENING.match(text)):
        return {}, text
    closing = re.compile(rf"^(?:{re.escape(opening[1])}|\.\.\.)[ \t]*$", re.M).search(text, opening.end())
    if not closing:
        return {}, text
    matter = text[opening.end() : closing.start()]
    fields = read_fields(matter, is_toml=opening[1] == "+++")
    if matter.strip() and not fields:
        return {}, text
    return fields, text[closing.end() :].lstrip("\n")


def title_in(fields: Fields) -> str:
    return writing.one_line(fields.get("title", ""))


def split_front_matter(text: str) -> tuple[str, str]:
    """The title in the front matter, and the rest."""
    fields, rest = read_front_matter(text)
    return title_in(fields), rest


def with_description(markdown: str, fields: Fields) -> str:
    """The page with what its fields say under its title, unless it says the same itself."""
    shown = [writing.one_line(value) for name, value in fields.items() if value and _SHOWN.fullmatch(name)]
    code = [
        writing.fence(value)
        for name, value in fields.items()
        if " " in value and _SHOWN_AS_CODE.fullmatch(name)
    ]
    if not shown and not code:
        return markdown
    said = writing.one_line(markdown[:5000])
    new = [each for each in dict.fromkeys(shown) if each not in said and each != title_in(fields)]
    if not new and not code:
        return markdown
    end = title.end() if (title := _TITLE.match(markdown)) else 0
    rest = markdown[end:].lstrip("\n")
    return writing.join([markdown[:end].rstrip("\n"), *map(writing.paragraph, new), *code, rest]) + "\n" * (
        not rest
    )


def without_later_front_matter(text: str) -> str:
    """A file such as llms-full.txt joins pages, each with its front matter, which would read as a heading."""
    if not _LATER_OPENING.search(text):
        return text
    lines = text.split("\n")
    starts: list[tuple[int, int, Fields]] = []  # of the front matter and of the text, for each later page
    for number, line in outside_code(lines, 1):
        if line == "---" and (not lines[number - 1].strip() or lines[number - 1].endswith(">")):
            following = lines[number + 1 : number + _LONGEST_LATER]
            if "---" in following and following[0].strip() and (not starts or number >= starts[-1][1]):
                count = following.index("---")
                fields = read_fields("\n".join(following[:count]))
                if _NAMES_A_PAGE & fields.keys():
                    starts.append((number, number + count + 2, fields))
    if not starts:
        return text
    pages = ["\n".join(lines[: starts[0][0]])]
    for (_, start, fields), (end, _, _) in pairwise([*starts, (len(lines), 0, {})]):
        pages.append(with_description(with_title("\n".join(lines[start:end]), fields), fields))
    return writing.join(page.strip("\n") for page in pages) + "\n"


def with_title(markdown: str, fields: Fields) -> str:
    if _TITLE.match(markdown):
        return markdown
    return writing.join([writing.heading(1, title_in(fields)), markdown.lstrip("\n")])
