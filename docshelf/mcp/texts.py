"""What an agent reads: plain text of a bounded size that says how to go on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from posixpath import commonpath

from docshelf.errors import DocshelfError, NotFoundError
from docshelf.refs import Ref
from docshelf.text import BYTES_PER_TOKEN, listing
from docshelf.types import Context, Library, Passage, Section, Step

# Claude Code puts a result of over about 50,000 characters in a file, where the agent does not see it.
MOST_CHARACTERS = 48_000
PART_TOKENS = 6000
_NOTES_CHARACTERS = 6000
_PART_BYTES = PART_TOKENS * BYTES_PER_TOKEN
_LINKS = 5
_LONGEST_LINK = 300
_SENTENCE_END = re.compile(r"(?<=\.) ")


def under_notes(text: str, notes: Sequence[str]) -> str:
    """The text, after as many of the notes as there is room for."""
    lines = list(dict.fromkeys(f"Note: {for_agents(each)}" for each in notes))
    room = min(_NOTES_CHARACTERS, MOST_CHARACTERS - len(text)) - len("And 1,000,000 more notes.\n\n")
    kept = []
    for line in lines:
        if len(line) < room:
            kept.append(line)
            room -= len(line) + 1
    if len(kept) < len(lines):
        kept.append(f"And {len(lines) - len(kept):,} more notes.")
    return "\n".join([*kept, "", text]) if kept else text


def step_text(step: Step) -> str:
    return f"{step.stage}: {step.done:,}" + (f" of {step.total:,}" if step.total else "")


def release(name: str, version: str) -> str:
    return f"{name.partition('@')[0]} {version}".strip()


def releases(passages: Sequence[Passage]) -> str:
    named = (release(Ref.parse(each.ref).label, each.version) for each in passages if each.version)
    return listing(list(dict.fromkeys(named)))


def paged(text: str, part: int, how: str = "Repeat the call", origin: str = "") -> str:
    """One part of a text, which ends by saying what versions it is from and how to get the next."""
    parts = list(_parts(text.encode(errors="replace")))
    if not 1 <= part <= len(parts):
        raise DocshelfError(f"There is no part {part}. Ask for a part from 1 to {len(parts)}.")
    if len(parts) == 1:
        return text
    onward = f" {how} with part={part + 1} to go on." if part < len(parts) else ""
    return f"{parts[part - 1]}\n[Part {part} of {len(parts)}{origin and f', from {origin}'}.{onward}]"


def _parts(data: bytes) -> Iterator[str]:
    """Cut at a line's end or, within a very long line, between two characters."""
    start = 0
    while len(data) - start > _PART_BYTES:
        limit = start + _PART_BYTES
        end = data.rfind(b"\n", start + _PART_BYTES // 2, limit) + 1 or limit
        while data[end] & 0xC0 == 0x80:  # a continuation byte of UTF-8
            end -= 1
        yield data[start:end].decode()
        start = end
    yield data[start:].decode()


def for_agents(message: str) -> str:
    """A message without the sentences about the command line, which an agent may not have."""
    kept = [each for each in _SENTENCE_END.split(message[:2000]) if not re.search(r"`docshelf | --\w", each)]
    return " ".join(kept) or message[:2000]


def library_line(library: Library) -> str:
    state = "" if library.embedded else " | keyword search only, until it is embedded"
    return f"{library.label} | {library.version or 'no version'} | {library.pages:,} pages{state}"


def found(context: Context, searched: str) -> str:
    pages = {Ref.parse(each.ref).page: _web_page(each) for each in context.passages}
    links = [f"{page} {url}" for page, url in pages.items() if url]
    links = [link for link in links if len(link) < _LONGEST_LINK][:_LINKS]
    body = context.text or f"Nothing matches in {searched}. Try other words, or browse with get_toc."
    return body + ("\nOn the web:\n" + "\n".join(links) if links else "")


def section_text(passage: Passage) -> str:
    link = f" {passage.url}" if _web_page(passage) else ""
    version = f" (version {passage.version})" if passage.version else ""
    return f"[{passage.ref}]{version}{' (stale)' * passage.stale}{link}\n{passage.text.rstrip()}\n"


def _web_page(passage: Passage) -> str:
    return passage.url.partition("#")[0] if passage.url.startswith(("http://", "https://")) else ""


def contents(label: str, sections: Sequence[Section], path: str) -> str:
    """The sections at or below a path if they fit one part; else its pages; else its folders."""
    path = path.strip("/")
    as_ref = [each for each in sections if _below(str(Ref.parse(each.ref).page), path)]
    chosen = as_ref or [each for each in sections if _below(each.page, path)]
    if not chosen:
        raise NotFoundError(f"{label} has no page or folder {path[:200]!r}.")
    pages = [list(group) for _, group in groupby(chosen, lambda each: each.page)]
    if len(pages) == 1 or _fits(map(_section_line, chosen)):
        return "\n".join(["ref | heading | tokens", *map(_section_line, chosen)])
    head = f"{len(chosen):,} sections on {len(pages):,} pages. Give one of these as `path` to see its own."
    if _fits(map(_page_line, pages)):
        return "\n".join([head, *map(_page_line, pages)])
    root = commonpath([page[0].page for page in pages])
    skip = len(root) + bool(root)
    folders = Counter(page[0].page[: end + 1] for page in pages if (end := page[0].page.find("/", skip)) >= 0)
    own = [page for page in pages if "/" not in page[0].page[skip:]]
    listed = (f"{label}/{folder} | {count:,} pages" for folder, count in folders.items())
    return "\n".join([head, *listed, *map(_page_line, own)])


def _below(page: str, path: str) -> bool:
    return not path or f"{page}/".startswith(f"{path}/")


def _fits(lines: Iterator[str]) -> bool:
    return all(size < _PART_BYTES - 200 for size in accumulate(len(line.encode()) + 1 for line in lines))


def _section_line(section: Section) -> str:
    title = section.headings[-1] if section.headings else "(whole page)"
    return f"{'  ' * len(section.headings[1:])}{section.ref} | {title} | {section.tokens}"


def _page_line(sections: Sequence[Section]) -> str:
    title = next((each.headings[0] for each in sections if each.headings), "")
    return f"{Ref.parse(sections[0].ref).page} | {title}"
