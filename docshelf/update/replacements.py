"""Whether what a site now gives for a stored page is a new version of it, or a sign of trouble."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from docshelf.ingest import error_pages, stamps
from docshelf.ingest.error_pages import headings, without_echoes, without_headings, without_numbers
from docshelf.types import Page

# Shares of the old page's wording that the new one still has.
_NEARLY_ALL = 0.9
MOST = 0.5
_LITTLE = 0.2
_NOTICE_CHARACTERS = 150
_STUB_CHARACTERS = 400
_STUB_SHARE = 0.25  # of the old page's length


def share_kept(old: str, new: str) -> float:
    """How many of the old text's pairs of words the new one has."""
    before, after = (set(pairwise(["", *re.findall(r"\w+", text.casefold())])) for text in (old, new))
    return len(before & after) / len(before) if before else 1.0


@dataclass
class Replacement:
    old: Page
    new: Page  # at another path if the old one redirects there, or has become a copy of it

    @cached_property
    def kept(self) -> float:
        """All, if the bytes are the same: then only the reader has changed."""
        before = stamps.content(self.old.stamp, self.old.path)
        if before and before == stamps.content(self.new.stamp, self.new.path):
            return 1.0
        return share_kept(self.old.text, self.new.text)

    def error_page(self) -> str:
        """The kind of error page that has taken the old one's place, if any."""
        old, new = self.old, self.new
        if self.kept == 1:
            return ""
        signs = set(stamps.of_any_release(new.stamp).get("signs", ()))
        signs -= set(stamps.of_any_release(old.stamp).get("signs", ()))
        if "unfinished" in signs and self.kept < _NEARLY_ALL and old.text.startswith(new.text.strip()[:-20]):
            return "cut short"
        if "data" in signs:
            return "data, not a page"
        if self.kept >= _NEARLY_ALL:
            return ""
        # Only what is new counts, which leaves out the site's own frame, and docs that are about such pages.
        old_lines = set(old.text.splitlines())
        added = "\n".join(line for line in new.text.splitlines() if line not in old_lines)
        titles = [new.title] * (new.title != old.title) + headings(added)[:1] * self._is_renamed
        if kind := error_pages.kind_by_heading(*titles):
            return kind
        if self.kept >= MOST:
            return "" if without_headings(new.text) or len(old.text) < _STUB_CHARACTERS else "empty"
        if not without_headings(new.text) and without_headings(old.text):
            return "empty"
        if self._is_renamed:
            return error_pages.kind_by_text(added) or error_pages.SIGN_IN * ("password" in signs)
        return error_pages.kind_by_text(added, said_before=old.text)

    def is_stub(self) -> bool:
        """In any language: something else under another heading, and far shorter or leading nowhere."""
        old, new = self.old, self.new
        if not self._is_renamed or self.kept >= _LITTLE:
            return False
        before, after = (stamps.stored_links(stamps.of_any_release(page.stamp)) for page in (old, new))
        has_shrunk = len(old.text) > max(_STUB_CHARACTERS, len(new.text) / _STUB_SHARE)
        if after:
            return has_shrunk and len(new.text) <= _STUB_CHARACTERS
        return bool(before) or (has_shrunk and len(new.text) <= error_pages.MOST_CHARACTERS)

    def is_signpost(self) -> bool:
        """What authors leave when they move a page's content: its heading, and a link."""
        heading = "".join(headings(self.new.text)[:1])
        has_its_heading = bool(heading) and any(each.startswith(heading) for each in headings(self.old.text))
        return has_its_heading and "](" in self.new.text and not self.error_page()

    @cached_property
    def _is_renamed(self) -> bool:
        after = headings(self.new.text)
        if not after or after[0] not in headings(self.old.text):
            return True
        # The first heading may be the name of the site, which an error page has too.
        return self.old.title != self.new.title and not self.new.title.startswith(after[0])


def error_page_kind(page: Page) -> str:
    """With no stored page to compare it with, only a short page with plain signs is taken for one."""
    if len(page.text) > error_pages.MOST_CHARACTERS:
        return ""
    kind = error_pages.kind_by_heading(page.title, *headings(page.text)[:1])
    if "password" in stamps.of_any_release(page.stamp).get("signs", ()):
        return kind or error_pages.SIGN_IN
    # Docs about signing in, or about an error, have such a heading too. They show code, or explain.
    body = without_headings(page.text)
    explains = len(body) > _NOTICE_CHARACTERS and not error_pages.kind_by_text(body)
    return "" if explains or "`" in body or len(headings(page.text)) > 2 else kind


def made_alike(replacements: Sequence[Replacement]) -> Iterator[tuple[Replacement, int]]:
    """Pages that differed and now say the same, each with the number of those that do."""
    likenesses: tuple[Callable[[Page], Hashable], ...] = (_but_for_numbers, _but_for_headings)
    for likeness in likenesses:
        groups = defaultdict(list)
        for each in replacements:
            groups[likeness(each.new)].append(each)
        for group in groups.values():
            if len(group) > 1 and len({likeness(each.old) for each in group}) > 1:
                yield from ((each, len(group)) for each in group if each.kept < _NEARLY_ALL)


def _but_for_numbers(page: Page) -> Hashable:
    text = without_echoes(page.text, page.url)
    return without_echoes(page.title, page.url), *headings(text)[:1], hash(without_numbers(text))


def _but_for_headings(page: Page) -> Hashable:
    return hash(without_headings(without_echoes(page.text, page.url)))
