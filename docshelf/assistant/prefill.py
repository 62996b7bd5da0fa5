"""A reply's opening words. Current models cannot be handed them to continue, so they are asked for."""

from collections.abc import Iterable, Iterator

from docshelf.assistant.providers.base import Event


def ask_for_prefill(prefill: str) -> str:
    return f"Begin your reply with exactly the following text, and carry on from it:\n{prefill}"


def starting_with(prefill: str, events: Iterable[Event]) -> Iterator[Event]:
    """The same events, with text that starts with `prefill` once, whether or not the model wrote it."""
    opening = prefill.strip()
    held: str | None = ""  # text that may still turn out to be the opening
    for event in events:
        if held is None:
            yield event
            continue
        if isinstance(event, str):
            held += event
            if opening.startswith(held.strip()):
                continue
        if held.lstrip().startswith(opening):
            held = held.lstrip().removeprefix(opening)
        elif opening.startswith(held.strip()):
            held = ""  # it stopped partway through the opening
        if gap := prefill[len(prefill.rstrip()) :]:
            held = held.removeprefix(gap)
        yield prefill + held
        held = None
        if not isinstance(event, str):
            yield event
