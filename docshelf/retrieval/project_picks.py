"""The picks that a team keeps in docshelf.toml, under [picks.NAME]."""

from pathlib import Path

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
        import tomlkit

        path = find_manifest() or _project_root() / MANIFEST
        document = load_document(path)
        fields = document.setdefault("picks", tomlkit.table(is_super_table=True)).setdefault(row.name, {})
        if row.question:
            fields["question"] = row.question
        else:
            fields.pop("question", None)
        if fields.get("refs") != list(row.sections):  # an unchanged list keeps its comments
            fields["refs"] = tomlkit.item(list(row.sections)).multiline(True)
        fields["signatures"] = row.sections
        save_document(path, document)

    def remove(self, name: str) -> None:
        if path := find_manifest():
            document = load_document(path)
            document.get("picks", {}).pop(name, None)
            save_document(path, document)


def _project_root() -> Path:
    folders = list(project_folders()) or [Path()]
    marks = ("pyproject.toml", "package.json", ".git")
    return next((folder for folder in folders if any((folder / mark).exists() for mark in marks)), folders[0])


def _row(path: Path, name: str, value: object) -> PicksRow:
    fields = dict(value) if isinstance(value, dict) else {"refs": value}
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
