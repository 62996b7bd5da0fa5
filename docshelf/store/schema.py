"""The shelf's tables. A released format is never edited: a change is a new migration."""

from pathlib import Path

from docshelf.store.database import Database

_FORMAT_1 = (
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
        end INTEGER NOT NULL,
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
    """CREATE TABLE chats (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        updated REAL NOT NULL,
        state TEXT NOT NULL
    )""",
)
_MIGRATIONS = (_FORMAT_1,)


def shelf_database(home: Path) -> Database:
    remedy = "Restore it from a backup, or move it aside and add your libraries again."
    return Database(home / "shelf.db", _MIGRATIONS, remedy, gate=home)
