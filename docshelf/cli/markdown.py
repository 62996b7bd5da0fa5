"""Markdown as a terminal shows it. Import this only for a terminal: it is slow to load."""

from dataclasses import dataclass

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown
from rich.text import Text

from docshelf.text import printable


@dataclass(frozen=True, slots=True)
class TerminalMarkdown:
    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # With HTML on, <name> would vanish; with hyperlinks on, a link could hide where it leads.
        rendered = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        rendered.parsed = MarkdownIt("js-default").parse(printable(self.text))
        # Two columns stay free: if an echoed ^C wrapped, the redraw would miss a line.
        rows = console.render_lines(rendered, options.update(width=max(options.max_width - 2, 1)), pad=False)
        # Filtered again, for an entity can spell a control character.
        lines = [Text.assemble(*((printable(part.text), part.style or "") for part in row)) for row in rows]
        for line in lines:
            line.rstrip()
        written = [number for number, line in enumerate(lines) if line]
        yield from lines[written[0] : written[-1] + 1] if written else ()
