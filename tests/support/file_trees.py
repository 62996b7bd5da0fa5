"""Trees of files for the format tests."""

from pathlib import Path

CASES = Path(__file__).parents[1] / "ingest/formats/cases"


class Tree:
    def __init__(self, files):
        self.files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        self.paths = self.files.keys()
        self.asked = []

    def read(self, path):
        self.asked.append(path)
        return self.files.get(path)


def case_files():
    return Tree({p.relative_to(CASES).as_posix(): p.read_bytes() for p in CASES.rglob("*") if p.is_file()})


def case_names():
    return sorted(path.name.removesuffix(".expected") for path in CASES.glob("*.expected"))
