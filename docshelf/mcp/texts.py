"""What an agent reads: plain text of a bounded size that says how to go on."""

from collections import Counter
from collections.abc import Iterator, Sequence

from docshelf.advice import Aside
from docshelf.errors import DocshelfError
from docshelf.mcp.next_steps import for_agents
from docshelf.refs import Ref
from docshelf.serving import Access
from docshelf.text import BYTES_PER_TOKEN, counted, listing
from docshelf.types import Context, Library, Outline, OutlineEntry, Passage, Step

# Claude Code puts a result of over about 50,000 characters in a file, where the agent does not see it.
MOST_CHARACTERS = 48_000
PART_TOKENS = 6000
_NOTES_CHARACTERS = 6000
_PART_BYTES = PART_TOKENS * BYTES_PER_TOKEN
_LINKS = 3
_LONGEST_LINK = 300


def under_notes(text: str, notes: Sequence[str], access: Access) -> str:
    """The text, after as many of the notes as there is room for."""
    lines = list(
        dict.fromkeys(f"Note: {for_agents(each, access)}" for each in notes if not isinstance(each, Aside))
    )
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


def library_line(library: Library) -> str:
    state = "" if library.embedded else " | keyword search only, until it is embedded"
    return f"{library.label} | {library.version or 'no version'} | {library.pages:,} pages{state}"


def found(context: Context, searched: str) -> str:
    pages = {Ref.parse(each.ref).page: _web_page(each) for each in context.passages if not context.weak}
    # A link that several pages share leads to their package, and not to any of them.
    uses = Counter(pages.values())
    links = [f"{page} {url}" for page, url in pages.items() if url and uses[url] == 1]
    links = [link for link in links if len(link) < _LONGEST_LINK][:_LINKS]
    nothing = f"Nothing matches in {searched}. Try other words, or browse with get_toc."
    body = context.text or (f"There are matches in {searched}." if context.needs else nothing)
    return body + ("\nOn the web:\n" + "\n".join(links) if links else "")


def section_text(passage: Passage) -> str:
    link = f" {passage.url}" if _web_page(passage) else ""
    version = f" (version {passage.version})" if passage.version else ""
    return f"[{passage.ref}]{version}{' (stale)' * passage.stale}{link}\n{passage.text.rstrip()}\n"


def _web_page(passage: Passage) -> str:
    return passage.url.partition("#")[0] if passage.url.startswith(("http://", "https://")) else ""


def contents(outline: Outline, part: int) -> str:
    origin = listing([release(each.name, each.version) for each in outline.libraries])
    head = f"An overview of {counted(outline.pages, 'page')}. Give any ref as `path` to go deeper.\n"
    lines = "\n".join(["ref | title | tokens", *map(_outline_line, outline.entries)])
    return paged(f"Contents of {origin}\n{head * outline.is_overview}{lines}", part, origin=origin)


def _outline_line(entry: OutlineEntry) -> str:
    title = counted(entry.pages, "page") if entry.pages > 1 else entry.title or "(whole page)"
    return f"{'  ' * max(entry.level - 1, 0)}{entry.ref} | {title} | {entry.tokens}"
