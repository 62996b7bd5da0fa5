"""The shelf's tables. A released format is never edited: a change is a new migration."""

_LIBRARIES = (
    """CREATE TABLE libraries (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL COLLATE NOCASE,
        version TEXT NOT NULL,
        source TEXT NOT NULL,
        family TEXT NOT NULL,
        options TEXT NOT NULL,
        embedder TEXT NOT NULL,
        embed INTEGER NOT NULL,
        generation TEXT NOT NULL,
        pages INTEGER NOT NULL,
        tokens INTEGER NOT NULL,
        refreshed REAL NOT NULL,
        other_source TEXT NOT NULL,
        UNIQUE (name, version)
    )""",
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        library INTEGER NOT NULL REFERENCES libraries ON DELETE CASCADE,
        path TEXT NOT NULL,
        url TEXT NOT NULL,
        title TEXT NOT NULL,
        stamp TEXT NOT NULL,
        text TEXT NOT NULL,
        UNIQUE (library, path)
    )""",
    """CREATE TABLE sections (
        page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        start INTEGER NOT NULL,
        "end" INTEGER NOT NULL,
        anchor TEXT NOT NULL,
        headings TEXT NOT NULL,
        title_key TEXT NOT NULL,
        tokens INTEGER NOT NULL,
        PRIMARY KEY (page, start)
    ) WITHOUT ROWID""",
    "CREATE INDEX sections_by_title ON sections (title_key)",
    """CREATE TABLE picks (
        name TEXT PRIMARY KEY,
        question TEXT NOT NULL,
        sections TEXT NOT NULL
    )""",
)
_CHATS = """CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    updated REAL NOT NULL,
    state TEXT NOT NULL
)"""
_VECTORS = "CREATE TABLE vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL)"
_INDEX_FILES = """CREATE TABLE index_files (
    generation TEXT NOT NULL,
    kind TEXT NOT NULL,
    part INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (generation, kind, part)
)"""

# A folder has two files. A team's database has no chats, and holds the index files for every machine.
SHELF_FILE = [(*_LIBRARIES, _CHATS)]
VECTORS_FILE = [(_VECTORS,)]
TEAM_DATABASE = [(*_LIBRARIES, _VECTORS, _INDEX_FILES)]
