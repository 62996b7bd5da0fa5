"""HTML reports that need no other file, run no script and load nothing."""

import re
from collections.abc import Sequence
from functools import cache
from math import log2
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from docshelf.evaluation.overlap import overlaps, tokens_of
from docshelf.evaluation.ranks import rank_text
from docshelf.text import printable

# The plot's area, within a view box of 640 by 300.
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 604, 36, 246
_LABEL_WIDTH = 72  # of "4,000" and a gap, in the large type of a narrow window


class Plot(NamedTuple):
    columns: dict[int, float]  # the x of each budget
    rows: dict[float, float]  # the y of each grid line
    lines: list[list[tuple[float, float]]]
    labelled: list[int]  # the budgets that there is room to name on the axis


def plot(curves: Sequence[dict[int, float]], steps: Sequence[int]) -> Plot:
    """Recall against budget, which doubles from one step to the next and so is on a log scale."""
    least, most = min(curves[0]), max(curves[0])
    columns = {
        budget: round(_LEFT + (_RIGHT - _LEFT) * log2(budget / least) / log2(most / least), 1)
        for budget in curves[0]
    }

    def height(recall: float) -> float:
        return round(_BOTTOM + (_TOP - _BOTTOM) * recall, 1)

    lines = [[(columns[budget], height(recall)) for budget, recall in curve.items()] for curve in curves]
    labelled = [steps[0]]
    for budget in steps[1:]:
        if columns[budget] - columns[labelled[-1]] >= _LABEL_WIDTH:
            labelled.append(budget)
    return Plot(columns, {step / 5: height(step / 5) for step in range(6)}, lines, labelled)


def render(report: str, **values: object) -> str:
    return printable(_environment().get_template(f"{report}.html").render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("docshelf.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # An answer is the model's text: its HTML stays text, and it gets neither images nor hidden link targets.
    markdown = MarkdownIt("js-default").disable(["image", "link", "reference"])
    only_code = MarkdownIt("zero").enable("backticks")
    environment.filters |= {
        "markdown": lambda text: Markup(markdown.render(text)),
        "note": lambda text: Markup(only_code.renderInline(text)),
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "rank": rank_text,
        "ref": lambda ref: Markup("<wbr>").join(re.split(r"(?<=/)|(?=#)", ref)),  # where a line may break
        "tokens": tokens_of,
    }
    environment.tests["overlapping"] = lambda passage, others: any(overlaps(passage, each) for each in others)
    return environment
