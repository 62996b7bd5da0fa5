"""An upgrade as a report of its own, or as the passages of a context."""

from dataclasses import replace

from docshelf.changes.budgeting import Selection, what_is_left_out, written
from docshelf.changes.report import ApiDifference, ChangelogEntry, Changes, GuideSection
from docshelf.changes.upgrade import Upgrade
from docshelf.retrieval.context.budget import Candidate, too_small
from docshelf.retrieval.context.direct_answer import DirectAnswer
from docshelf.text import BYTES_PER_TOKEN, count_tokens

_CONTEXT_LABEL_BYTES = 70  # the headings and version that a context puts beside a ref, and our own first line


def as_changes(upgrade: Upgrade, budget: int, notes: list[str]) -> Changes:
    name, since, until, *_ = upgrade.versions
    lines = upgrade.lines()
    head = f"# {name} {since} to {until}{', for the names that this project uses' * upgrade.used}\n"
    if not lines:
        head += f"\nFound no change{' to a name that the project uses' * upgrade.used}.\n"
    room = budget * BYTES_PER_TOKEN - len(head.encode())
    selection, foot = Selection(lines, room), ""
    if not selection.is_whole:
        room -= len(what_is_left_out(lines, lines).encode()) + 2
        selection = Selection(lines, room)
        foot = f"\n{what_is_left_out(lines, selection.left_out)}\n"
    text = head + written(selection.blocks()) + foot
    if room < 0:
        raise too_small(budget, count_tokens(text) + 1)
    parts = [part for line in selection.shown for part in line.parts]
    return Changes(
        library=name,
        since=str(since),
        until=str(until),
        text=text,
        tokens=count_tokens(text),
        api=tuple(sorted((e for e in parts if isinstance(e, ApiDifference)), key=lambda e: not e.breaking)),
        changelog=tuple(
            sorted((e for e in parts if isinstance(e, ChangelogEntry)), key=lambda e: e.kind != "breaking")
        ),
        guide=tuple(each for each in parts if isinstance(each, GuideSection)),
        left_out=sum(len(line.parts) for line in selection.left_out),
        notes=(*notes, *upgrade.notes()),
    )


def as_lookup(upgrade: Upgrade, budget: int, notes: list[str]) -> DirectAnswer | None:
    name, since, until, *_ = upgrade.versions
    lines = upgrade.lines()
    selection = Selection(lines, budget * BYTES_PER_TOKEN, _CONTEXT_LABEL_BYTES)
    candidates = []
    for number, (heading, place, remark, text) in enumerate(selection.blocks()):
        text = f"{heading}, {f'in {remark}' if remark else f'from {since} to {until}'}:\n{text}"
        # Rows that are apart, so that two blocks of one section are not taken for one stretch of it.
        candidates.append(Candidate(replace(place, text=text), 2 * number, [text]))
    notes = [f"These are the changes from {name} {since} to {until}.", *notes, *upgrade.notes()]
    if not selection.is_whole:
        notes.append(what_is_left_out(lines, selection.left_out, _CONTEXT_LABEL_BYTES))
    return DirectAnswer(candidates, notes) if candidates else None
