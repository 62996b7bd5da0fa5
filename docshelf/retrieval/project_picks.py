"""The picks that a team keeps in docshelf.toml, under [picks.NAME]."""

import tomllib
from pathlib import Path
from typing import Any

from docshelf.errors import SourceError
from docshelf.ingest.environment import project_folders
from docshelf.ingest.project import MANIFEST, find_manifest, load_document, save_document
from docshelf.store.picks import PicksRow

_EXAMPLE = 'refs = ["click/docs/prompts.md#input-prompts"]'


class ProjectPicks:
    def all(self) -> list[PicksRow]:
        if not (path := find_manifest()):
            return []
        sets = load_document(path).unwrap().get("picks", {})
        if not isinstance(sets, dict):
            raise SourceError(f"In {path}, picks is not a table. Write [picks.NAME], then {_EXAMPLE}")
        return [_row(path, name, fields) for name, fields in sets.items()]

    def save(self, row: PicksRow) -> None:
        question = {"question": row.question} if row.question else {}
        fields = {**question, "refs": list(row.sections), "signatures": row.sections}
        _edit(find_manifest() or _project_root() / MANIFEST, row.name, fields)

    def remove(self, name: str) -> None:
        if path := find_manifest():
            _edit(path, name, None)


def _edit(path: Path, name: str, fields: dict[str, Any] | None) -> None:
    """Change one set, and leave the file's comments and all else in it as they are."""
    import tomlkit

    document = load_document(path)
    expected = document.unwrap()
    expected["picks"] = {key: each for key, each in expected.get("picks", {}).items() if key != name}
    document.setdefault("picks", tomlkit.table(is_super_table=True))
    if fields is None:
        document["picks"].pop(name, None)
    else:
        expected["picks"][name] = fields
        if not isinstance(document["picks"].get(name), dict):
            document["picks"][name] = {"question": ""}
        table = document["picks"][name]
        for key in table.keys() - fields.keys():
            del table[key]
        for key, value in fields.items():
            if table.get(key) != value:
                table[key] = tomlkit.item(value).multiline(True) if key == "refs" else value
    # tomlkit can misplace a table among dotted keys, which would change what the file means.
    try:
        faithful = {"picks": {}} | tomllib.loads(document.as_string()) == expected
    except tomllib.TOMLDecodeError:
        faithful = False
    if not faithful:
        raise SourceError(
            f"Cannot edit the picks in {path} as they are written. Make each a [picks.NAME] table."
        )
    save_document(path, document)


def _project_root() -> Path:
    folders = list(project_folders()) or [Path()]
    marks = ("pyproject.toml", "package.json", ".git")
    return next((folder for folder in folders if any((folder / mark).exists() for mark in marks)), folders[0])


def _row(path: Path, name: str, value: object) -> PicksRow:
    fields: dict[str, Any] = dict(value) if isinstance(value, dict) else {"refs": value}
    refs, question = fields.pop("refs", None), fields.pop("question", "")
    signatures = fields.pop("signatures", {})
    if fields:
        raise SourceError(
            f"In {path}, picks.{name} has the unknown key {min(fields)}. "
            "Use refs and question; quote a name with dots."
        )
    if not (
        refs
        and isinstance(refs, list)
        and isinstance(signatures, dict)
        and all(isinstance(each, str) for each in (question, *refs, *signatures.values()))
    ):
        raise SourceError(
            f"In {path}, picks.{name} needs a list of refs, and its question must be text. "
            f"For example: {_EXAMPLE}"
        )
    return PicksRow(name, question, {ref: signatures.get(ref, "") for ref in refs}, project=True)
