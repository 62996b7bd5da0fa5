"""`docshelf compare` and `docshelf eval`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from docshelf.answers.answer import versions_line
from docshelf.assistant.messages import version_remark
from docshelf.cli.notices import notify, tell_once
from docshelf.cli.output import emit, emit_json, table, warn
from docshelf.errors import DocshelfError
from docshelf.evaluation.compare import Comparison, Side
from docshelf.evaluation.ranks import rank_text
from docshelf.evaluation.scoring import Evaluation
from docshelf.shelf import Shelf


def compare(shelf: Shelf, args: Namespace) -> int:
    if not args.pick and not args.suggest:
        args.usage_error("give a --pick to compare with search, or --suggest")
    tell_once()
    given = (args.question, args.library, args.pick, args.budget, args.model, args.suggest)
    comparison = shelf.compare(*given, answers=not args.no_answers, also=args.also)
    emit_json(comparison) if args.json else emit("\n\n".join(_comparison_blocks(comparison)))
    _finish(comparison, args.html)
    return 0


def evaluate(shelf: Shelf, args: Namespace) -> int:
    evaluation = shelf.eval(args.questions, args.library, args.budget, min_recall=args.min_recall)
    emit_json(evaluation) if args.json else emit("\n\n".join(_evaluation_blocks(evaluation)))
    _finish(evaluation, args.html)
    if not evaluation.passed:
        raise DocshelfError(evaluation.verdict)
    return 0


def _finish(result: Comparison | Evaluation, report: Path | None) -> None:
    """The report is written after the result is printed, so that a wrong path loses no answer."""
    for note in result.notes:
        notify(note)
    if report:
        try:
            report.write_text(result.html(), encoding="utf-8")
        except OSError as error:
            raise DocshelfError(f"Cannot write {report}: {error.strerror}. Check the path.") from error
        warn(f"Wrote {report}.")


def _comparison_blocks(comparison: Comparison) -> Iterator[str]:
    sides = comparison.sides
    rows = [
        [f"Budget {comparison.budget:,}", *(side.name for side in sides)],
        ["Sections", *(str(len(side.sections)) for side in sides)],
        ["Tokens", *(f"{side.tokens:,}" for side in sides)],
        *(
            [f"Also in {other.name}", *("-" if s is other else f"{s.overlap[other.name]:.0%}" for s in sides)]
            for other in sides
        ),
    ]
    yield table(rows, range(1, len(sides) + 1))
    yield from versions_line(comparison.versions)
    if comparison.picks:
        yield f"Search alone found {comparison.found:.0%} of the picked text."
        yield _picks_table(comparison)
    if comparison.extras:
        extras = [[f"{extra.tokens:,}", rank_text(extra.rank), extra.ref] for extra in comparison.extras]
        yield table([["Tokens", "Rank", "Found by search, and not picked"], *extras], range(2))
    for side in sides:
        if side.name == "suggested":
            yield "\n  ".join(["Suggested:", *side.sections])
    for side in sides:
        yield from _answer_blocks(side)


def _picks_table(comparison: Comparison) -> str:
    picks = comparison.picks
    rows = [
        [f"{p.tokens:,}", f"{p.found_tokens:,}", f"{p.found:.0%}", rank_text(p.rank), p.ref] for p in picks
    ]
    tokens, found = sum(pick.tokens for pick in picks), sum(pick.found_tokens for pick in picks)
    total = [f"{tokens:,}", f"{found:,}", f"{comparison.found:.0%}", "", "In all"]
    return table([["Tokens", "Found", "Share", "Rank", "Pick"], *rows, *[total] * (len(picks) > 1)], range(4))


def _answer_blocks(side: Side) -> Iterator[str]:
    if answer := side.answer:
        yield f"--- From the {side.name} context ({answer.usage}; {answer.seconds:.1f} s)"
        yield answer.text
        sources = [f"[{n}] {cited.ref}{version_remark(cited)}" for n, cited in enumerate(answer.citations, 1)]
        yield "\n".join([*sources, *versions_line(answer.versions), *answer.notes])


def _evaluation_blocks(evaluation: Evaluation) -> Iterator[str]:
    yield f"Recall at each budget, on {evaluation.scope}:"
    head = ["Search", *(f"{budget:,}" for budget in evaluation.scores[0].recall), "MRR"]
    rows = [
        [score.mode, *(f"{figure:.2f}" for figure in (*score.recall.values(), score.mrr))]
        for score in evaluation.scores
    ]
    yield table([head, *rows], range(1, len(head)))
    if evaluation.misses:
        yield f"The worst misses of {evaluation.mode} search at {evaluation.budget:,} tokens:"
    for miss in evaluation.misses:
        yield "\n  ".join(
            [
                f"{miss.origin}, rank {rank_text(miss.rank)}: {' '.join(miss.question.split())[:200]}",
                *(f"missing     {place}" for place in miss.missing),
                *(f"came first  {ref}" for ref in miss.instead[:1]),
            ]
        )
