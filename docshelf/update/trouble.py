"""An update never replaces good pages with evidence of trouble. Each page is judged, then the whole."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.source import Absence, Source
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import BYTES_PER_TOKEN, counted
from docshelf.types import Page
from docshelf.update.page_changes import PageChanges
from docshelf.update.placement import command_label
from docshelf.update.replacements import MOST, Replacement, error_page_kind, made_alike, share_kept

# How much of a library is too much to lose on one update's word.
_FEW = 3  # pages, which may be a large share of a small library by chance
_TROUBLED_SHARE = 1 / 3
_GONE_SHARE = 1 / 2
_GONE_TEXT_SHARE = 0.8
_GONE_LOCAL_SHARE = 0.9  # users delete their own files, so only what looks like an emptied folder counts
_VANISHED = Absence("gone", "it is no longer in the source")


class TroubleCheck:
    def __init__(self, storage: Storage, source: Source, old: LibraryRow, new: LibraryRow) -> None:
        self._storage, self._source, self._old, self._new = storage, source, old, new
        self._evidence = source.evidence
        self._has_checked_detour = False

    def check_detour(self, page: Page) -> None:
        """Before a whole other site is read: docs that have moved still begin with a page that is stored."""
        if self._evidence.detour and not self._has_checked_detour:
            self._has_checked_detour = True
            if not any(share_kept(self._page(path).text, page.text) >= MOST for path in self._stamps):
                raise self._refusal(f"{self._evidence.detour}, which does not look like the stored docs")

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Say that nothing is lost. A source without its login needs that, whatever its error advises."""
        try:
            yield
        except SourceError as error:
            said = Notice(f"{_cause(str(error))}.", self._login_advice) if self._lacks_login else error
            raise SourceError(f"Kept {self._old.name} as it was.", said) from error

    def judge(self, changes: PageChanges) -> None:
        """Keep each page that trouble would replace or remove. Raise if that is much of the library."""
        missing = {path: self._absence(path) for path in changes.removed if not self._is_left_out(path)}
        replacements = [] if self._old.is_local else self._replacements(changes, missing)
        doubts = self._doubts(replacements)
        # What an author wrote is not held back, but it is weighed with what is gone.
        authored = [each.old.path for each in replacements if each.old.path in doubts and _is_authored(each)]
        gone = {path: doubts.pop(path) for path in authored}
        held = _held(doubts, missing)
        merged = {each.old.path for each in replacements if each.old.path in missing and each.kept >= MOST}
        gone |= {
            path: each.reason for path, each in missing.items() if path not in held and path not in merged
        }
        troubled = held | self._failures(changes)
        in_place_of_held = (each for each in replacements if each.old.path in held)
        changes.drop(
            {each.new.path for each in in_place_of_held if each.error_page() or each.is_stub()}
            - changes.known.keys()
        )

        if self._lacks_login and (troubled or gone or any(each.kept < 1 for each in replacements)):
            raise SourceError("Its pages are not the same without the login")
        if self._new.version != self._old.version and not all(map(_is_from_the_web, map(self._page, held))):
            raise self._refusal(_seen(held, len(changes.known), "would be left from the old version"))
        if troubled or gone:
            successors = {missing[path].successor for path in merged}
            came = [
                changes.written[path] for path in changes.written.keys() - changes.known.keys() - successors
            ]
            stored = (changes.known.keys() - changes.removed) | missing.keys()
            # A package's generated reference can be so large as to hide the loss of all its guides.
            guides = {path for path in stored if not _is_reference(changes.known[path])}
            self._weigh(guides, troubled, gone, [page for page in came if not _is_reference(page.stamp)])
            self._weigh(stored, troubled, gone, came)
        if held:
            changes.hold({path: f"{_cause(reason)}. The stored page stays." for path, reason in held.items()})
            changes.notes.append(
                Notice(f"Kept {counted(len(held), 'page')} that could not be read.", self._advice)
            )

    def _failures(self, changes: PageChanges) -> dict[str, str]:
        """The pages that the source itself kept for want of an answer, and why."""
        absences = self._evidence.absences.items()
        failures = {each.path: each.reason for each in changes.problems if each.kind == "failed"}
        failures |= {path: each.reason for path, each in absences if each.cause == "unanswered"}
        return {path: _cause(reason) for path, reason in failures.items() if path in changes.kept}

    def _replacements(self, changes: PageChanges, missing: dict[str, Absence]) -> list[Replacement]:
        successors = {path: path for path in sorted(changes.written.keys() & changes.known.keys())}
        successors |= {path: absence.successor for path, absence in missing.items() if absence.successor}
        return [
            Replacement(self._page(path), changes.written[new] if new in changes.written else self._page(new))
            for path, new in successors.items()
            if new in changes.written or new in changes.kept
        ]

    def _doubts(self, replacements: list[Replacement]) -> dict[str, str]:
        """Why each page that is in doubt is so."""
        doubts, stubs = {}, {}
        for each, count in made_alike(replacements):
            doubts[each.old.path] = f"it is now one of {count:,} pages that say the same"
        for each in replacements:
            old, new = each.old.path, each.new.path
            if not _is_from_the_web(each.old):
                continue
            leads = "it is now" if old == new else f"it now leads to {new}, which is"
            is_copy = old != new and (self._absence(old).cause == "copied" or new == self._evidence.start)
            if kind := each.error_page():
                doubts[old] = f"{leads} {kind}"
            elif is_copy and each.kept < MOST:
                doubts[old] = f"it now shows {new}"
            elif (old == new or new not in self._stamps) and each.is_stub():
                stubs[old] = f"{leads} something else, with the look of an error page"
        # Many short pages, each with words of its own, are a rewrite.
        is_rewrite = len(stubs.keys() - doubts.keys()) >= max(_FEW, len(self._stamps) * _GONE_SHARE)
        return doubts if is_rewrite else stubs | doubts

    def _weigh(
        self, part: Collection[str], troubled: dict[str, str], gone: dict[str, str], came: list[Page]
    ) -> None:
        troubled, gone = (
            {path: why for path, why in each.items() if path in part} for each in (troubled, gone)
        )
        dead = {path: why for path, why in gone.items() if self._absence(path).cause == "dead link"}
        if self._old.is_local:
            is_emptied = len(gone) == len(part) > 1 or len(gone) >= max(_FEW, len(part) * _GONE_LOCAL_SHARE)
            if is_emptied and self._is_uncompensated(gone, came):
                raise self._refusal(_seen(gone, len(part), "would be lost"))
            return
        broken = len(troubled) + max(0, len(dead) - len(came))
        if (troubled and len(troubled) >= len(part) / 2) or broken >= max(_FEW, len(part) * _TROUBLED_SHARE):
            raise self._refusal(_seen(troubled | dead, len(part), "could not be read"))
        # One page can be most of the docs. At the top of a package, that one is the changelog.
        is_most_text = self._size(path for path in gone if "/" in path) > self._size(part) * _GONE_TEXT_SHARE
        is_much = is_most_text or len(gone) + len(troubled) > max(1, len(part) * _GONE_SHARE)
        if is_much and self._is_uncompensated(gone, came):
            raise self._refusal(_seen(gone | troubled, len(part), "would be lost"))

    def _is_uncompensated(self, gone: Collection[str], came: list[Page]) -> bool:
        """Docs that were renamed, joined or rewritten bring about as many pages, or as much text."""
        text = sum(len(page.text.encode(errors="replace")) for page in came) / BYTES_PER_TOKEN
        return len(came) < len(gone) / 2 and text < self._size(gone) / 2

    def _is_left_out(self, path: str) -> bool:
        is_unfollowed = self._old.source_options.follow and not self._new.source_options.follow
        is_package = self._new.family.startswith(("pypi:", "npm:"))
        return (is_unfollowed and is_package) or self._absence(path).cause == "left out"

    def _absence(self, path: str) -> Absence:
        return self._evidence.absences.get(path, _VANISHED)

    def _page(self, path: str) -> Page:
        with self._storage.reading() as store:
            page = store.page(self._old, path)
        assert page  # the library is locked
        return page

    def _size(self, paths: Iterable[str]) -> int:
        return sum(self._tokens[path] for path in paths)

    @cached_property
    def _tokens(self) -> dict[str, int]:
        with self._storage.reading() as store:
            return {path: tokens for path, _, tokens in store.page_sizes(self._old)}

    @cached_property
    def _stamps(self) -> dict[str, str]:
        with self._storage.reading() as store:
            return store.stamps(self._old)

    @cached_property
    def _lacks_login(self) -> bool:
        is_web = self._old.source.startswith("http")
        return (
            is_web and not self._evidence.has_login and any(map(stamps.needed_login, self._stamps.values()))
        )

    @property
    def _login_advice(self) -> Notice:
        url, name = self._old.source.replace("://", "://USER:PASSWORD@", 1), self._old.name
        return Notice(
            "It was added with a login, which is not stored.",
            Advice(
                Do.ADD_WITH_LOGIN,
                f"Give it again: `docshelf add {shlex.quote(url)} --name {shlex.quote(name)}`, "
                "or do without it by --force.",
                source=url,
                name=name,
            ),
        )

    @property
    def _advice(self) -> Advice:
        if (self._old.source, self._old.source_options) != (self._new.source, self._new.source_options):
            return Advice(
                Do.FORCE_ADD, "If the change is real, accept it by running this again with --force."
            )
        text = f"If the change is real, accept it with `docshelf refresh {command_label(self._old)} --force`."
        return Advice(Do.FORCE_REFRESH, text, library=self._old.exact_label)

    def _refusal(self, seen: str) -> SourceError:
        return SourceError(f"{seen}.", self._advice)


def check_new_site(source: Source, changes: PageChanges) -> None:
    """A sign-in or error page is no library."""
    if source.evidence.start in changes.written and len(changes.written) <= _FEW:
        page = changes.written[source.evidence.start]
        if source.spec.startswith("http") and (kind := error_page_kind(page)):
            raise SourceError(
                f"{source.spec} gives {kind}, not docs. Check it in a browser.",
                Advice(Do.FORCE_ADD, "To store it all the same, run this again with --force."),
            )


def _held(doubts: dict[str, str], missing: dict[str, Absence]) -> dict[str, str]:
    """The pages that stay, and why: those in doubt, and those whose absence follows from one."""
    held = doubts | {path: each.reason for path, each in missing.items() if each.cause == "unusable"}
    for path, absence in missing.items():
        if absence.successor in doubts:
            held.setdefault(path, f"it is now the same as {absence.successor}")
    if held:
        unlinked = (path for path, absence in missing.items() if absence.cause == "unlinked")
        held |= dict.fromkeys(unlinked, "no sound page leads to it")
    return held


def _is_from_the_web(page: Page) -> bool:
    """A file from GitHub has the response of its whole archive, which is not its own."""
    stamp = stamps.of_any_release(page.stamp)
    return "fetched" in stamp and "files" not in stamp


def _is_authored(replacement: Replacement) -> bool:
    """So is any file in an archive that arrived whole."""
    return not _is_from_the_web(replacement.old) or replacement.is_signpost()


def _is_reference(stamp: str) -> bool:
    return "reference" in stamps.of_any_release(stamp)


def _cause(reason: str) -> str:
    return reason.partition(". ")[0].rstrip(".")


def _seen(reasons: dict[str, str], total: int, fate: str) -> str:
    """The count, and an example of the first reason and of the commonest."""
    commonest = Counter(reasons.values()).most_common(1)[0][0]
    examples = {reason: path for path, reason in reversed(reasons.items())}
    shown = dict.fromkeys([next(iter(reasons.values())), commonest])
    details = "; ".join(f"{examples[reason]}: {_cause(reason)}" for reason in shown)
    return f"{len(reasons):,} of {counted(total, 'page')} {fate} ({details})"
