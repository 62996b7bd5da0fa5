"""Errors and notes in the page's words: each next step names one of its controls."""

import re
from dataclasses import fields, is_dataclass

from docshelf.advice import Do, Notice
from docshelf.owner_advice import FOR_OWNER
from docshelf.serving import Access

# What only someone who has the shelf to themselves may do.
ON_OWN_SHELF = {
    Do.ADD_SOURCE: "Use Add with the source {source}.",
    Do.INSTALL_AND_ADD: "Install it, then use Add with the source {source}.",
    Do.ADD_NON_PACKAGE: "Use Add for any other source.",
    Do.ADD_UNLISTED: "Take it out of that file, and use Add for it.",
    Do.ADD_SITE: "If it has a docs site, use Add with that site's URL.",
    Do.ADD_WITH_LINKS: "For more of its docs, use Add with {source}, the name {name} and Follow links on.",
    Do.ADD_WITH_LOGIN: "Use Add with {source} and the name {name}, or Refresh with Force without it.",
    Do.ADD_EDITION: "To read one, use Add with the same site, another name, and {glob} in Include.",
    Do.KEEP_APART: "to keep them apart, give it another name in Add.",
    Do.ADD_AS_WELL: "For the installed copy as well, give it another name in Add.",
    Do.RENAME_OR_REMOVE: "Give this source another name in Add, or use Remove on {library} first.",
    Do.REMOVE_AND_ADD: "Or, to take it from elsewhere, use Remove on it, and then Add.",
    Do.INCLUDE: "To take one that is not private, open its Options, and put these in Include: {globs}",
    Do.INCLUDE_PARTS: "To let pages use them, clear Exclude in Options, and put these in Include: {globs}",
    Do.EXCLUDE: "Flatten it, or put its path in Exclude.",
    Do.CHECK_GLOBS: "{source} has no document that Include and Exclude let through. Check them in Add.",
    Do.CLEAR_OPTIONS: "Kept from the last add: {kept}. To change that, use Options under Libraries.",
    Do.FORCE_ADD: "If that is as it should be, use Add with Force.",
    Do.FORCE_REFRESH: "If the change is real, use Refresh with Force on {library}.",
    Do.REPAIR: "The check command, run in a terminal, mends that.",
    Do.USE_KEYWORDS: "{remedy}, or use keywords alone: turn Embed off in Add.",
    Do.USE_LOCAL_MODEL: "{remedy} and restart the server, or set DOCSHELF_MODEL to a local ollama:ID.",
    Do.RAISE_LIMIT: "To raise it, set {variable} and restart the server.",
    Do.SEND_LESS: "Shorten it, or set {variable} higher and restart the server.",
    Do.GO_ONLINE: "To go online, restart the server without it.",
}
# What a team's server allows too, unless it is read-only.
ON_WRITABLE_SHELF = {
    Do.ADD: "Use Add to put a library on the shelf.",
    Do.ADD_MISSING: "Use Add for what is missing.",
    Do.ADD_PACKAGE: "Use Add with the source {source}.",
    Do.COMPARE_PACKAGE: "Add its package, as pypi:NAME or npm:NAME, and use Changes on that.",
    Do.REFRESH: "Refresh, under Libraries, tries the links of {library} again.",
    Do.EMBED: "Embed, under Libraries, embeds them.",
    Do.SAVE_PICKS: "Tick some sections, and use Save under Picks.",
    Do.SAVE_PICKS_AGAIN: "To keep the set as it is now, use Load on @{name}, and Save it again.",
}
ON_ANY_SHELF = {
    Do.FIND_REFS: "Look for it in Contents, or search for it.",
    Do.BROWSE: "Contents shows what it has.",
    Do.SEARCH_ALL: "To search another library, choose it beside the question.",
    Do.RAISE_BUDGET: "Pick smaller sections, or raise Budget to {tokens}.",
    Do.GIVE_BUDGET: "Raise Budget to at least {tokens}.",
    Do.RENAME_PICKS: "Choose another name.",
    Do.START_CHAT: "Ask a question in a new chat.",
    Do.LIST_CHATS: "Choose one from Saved chats.",
    Do.LIST_PASSAGES: "",
}
_NOTE_FIELDS = ("notes", "reason", "gone")
_CODE = re.compile(r"`([^`]+)`")


class PageWords:
    def __init__(self, access: Access) -> None:
        self._own = dict(ON_ANY_SHELF)
        if not access.is_read_only:
            self._own |= ON_WRITABLE_SHELF if access.is_remote else ON_WRITABLE_SHELF | ON_OWN_SHELF

    def text(self, message: str | BaseException) -> str:
        return without_backticks(Notice(message).worded(FOR_OWNER | self._own))

    def steps(self, error: BaseException) -> list[dict[str, str | int]]:
        """Those that this server allows, for a page that would offer them as buttons."""
        allowed = (each for each in Notice(error).advice if each.do in self._own)
        return [{"do": each.do.name.lower(), **each.values} for each in allowed]

    def result(self, value: object, is_note: bool = False) -> object:
        """A result with its notes reworded, at any depth. The text of docs and answers stays as it is."""
        if isinstance(value, str):
            return self.text(value) if is_note or isinstance(value, Notice) else value
        if isinstance(value, list | tuple):
            return [self.result(each, is_note) for each in value]
        if is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, dict):
            return {key: self.result(each, is_note or key in _NOTE_FIELDS) for key, each in value.items()}
        return value


def without_backticks(text: str) -> str:
    return _CODE.sub(r"“\1”", text)
