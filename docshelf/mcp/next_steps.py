"""Errors and notes in an agent's words: each next step names a tool or one of its parameters."""

from docshelf.advice import Do, Notice
from docshelf.owner_advice import FOR_OWNER
from docshelf.serving import Access

# What an agent can do with its own tools, or need not be told. Any other step is the shelf's owner's.
WITH_TOOLS = {
    Do.ADD: "Give a name from list_libraries.",
    Do.EMBED: "",
    Do.USE_KEYWORDS: "",
    Do.FIND_REFS: "search_docs and get_toc give refs.",
    Do.BROWSE: "Leave out `path` to see what it has.",
    Do.SEARCH_ALL: 'To search the whole shelf, give "*" as `library`.',
    Do.RAISE_BUDGET: "Give {tokens} as `budget`.",
    Do.GIVE_BUDGET: "Give at least {tokens} as `budget`.",
    Do.SAVE_PICKS: "list_libraries lists the saved picks.",
    # No tool saves picks or holds a chat.
    Do.RENAME_PICKS: "",
    Do.START_CHAT: "",
    Do.LIST_CHATS: "",
    Do.LIST_PASSAGES: "",
}
# Unless the server is read-only.
WITH_PACKAGES = {
    Do.ADD: 'Give a name from list_libraries, or a package as "pypi:NAME" or "npm:NAME".',
    Do.ADD_PACKAGE: "Give {source} as `library` to add it.",
    Do.COMPARE_PACKAGE: 'Give its package as `library`: "pypi:NAME" or "npm:NAME".',
    Do.ADD_MISSING: 'add_library adds a package, given as "pypi:NAME" or "npm:NAME".',
    Do.ADD_NON_PACKAGE: 'Give "pypi:NAME" or "npm:NAME". The shelf\'s owner can add any other source.',
}
_LONGEST = 2000


def for_agents(message: str | BaseException, access: Access) -> str:
    table = FOR_OWNER | WITH_TOOLS | ({} if access.is_read_only else WITH_PACKAGES)
    return Notice(message).worded(table)[:_LONGEST]
