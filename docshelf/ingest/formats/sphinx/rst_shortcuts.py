"""Parts of docutils' parser that do less work for the same tree."""

import re
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

from docutils import statemachine
from docutils.parsers.rst import states

_MARK = re.compile(r"[*`|]|_(?![^\W_])")  # each piece of inline markup has one, in its first word


class _LazyStates(dict[str, Any]):
    """A run needs two or three of the fifteen, and building them all would be most of its time."""

    def __init__(self, machine: Any, classes: Sequence[type]) -> None:
        self._machine, self._classes = machine, classes

    def __missing__(self, name: str) -> Any:
        state = self[name] = _by_name(tuple(self._classes))[name](self._machine)
        if getattr(self._machine, "memo", None):
            state.runtime_init()
        return state


@cache
def _by_name(classes: tuple[type, ...]) -> dict[str, type]:
    return {each.__name__: each for each in classes}


class Shortcuts:
    """Mixed into a state machine."""

    def add_states(self, state_classes: Any) -> None:
        self.states: Any = _LazyStates(self, state_classes)

    def notify_observers(self) -> None:
        """They only keep line numbers for messages."""

    def check_line(self: Any, context: Any, state: Any, transitions: Any = None) -> Any:
        if transitions is None and self.current_state == "Body" and self.line[:1].isalpha():
            transitions = ("enumerator", "text")
        return statemachine.StateMachine.check_line(self, context, state, transitions)


class QuickInliner(states.Inliner):
    """Its patterns are built once, and the slow one that finds markup skips the words that have none."""

    _shared: dict[str, Any] | None = None

    def init_customizations(self, settings: Any) -> None:
        if QuickInliner._shared is None:
            model: Any = states.Inliner()
            model.init_customizations(settings)
            search = model.patterns.initial.search

            def skipping(text: str) -> Any:
                mark = _MARK.search(text)
                return mark and search(text, text.rfind(" ", 0, mark.start()) + 1)

            model.patterns.initial = SimpleNamespace(search=skipping)
            QuickInliner._shared = vars(model)
        vars(self).update(QuickInliner._shared)


class Lines(statemachine.StringList):
    """A table in ASCII has no character that is wider or narrower than a column."""

    def pad_double_width(self, pad_char: str) -> None:
        for number, line in enumerate(self.data):
            if not line.isascii():
                (one := statemachine.StringList([line])).pad_double_width(pad_char)
                self.data[number] = one[0]

    def get_2D_block(self, top: int, left: int, bottom: int, right: int, strip_indent: bool = True) -> Any:
        block: Any = self[top:bottom]
        if not all(map(str.isascii, block.data)):
            return super().get_2D_block(top, left, bottom, right, strip_indent)
        cells = [line[left:right].rstrip() for line in block.data]
        indent = min((len(cell) - len(cell.lstrip()) for cell in cells if cell), default=0)
        block.data = [cell[indent * strip_indent :] for cell in cells]
        return block
