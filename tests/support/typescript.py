"""npm packages with type declarations, installed in the working folder."""

import json
from pathlib import Path

from docshelf.ingest.headings import parse
from tests.conftest import write
from tests.support.sources import read


def install(name, files, *, version="2.1.0", into="node_modules", **manifest):
    manifest = json.dumps({"name": name, "version": version, **manifest})
    write(Path(into, name), {"README.md": f"# {name}", "package.json": manifest, **files})


def sections(result, module="kiln"):
    """The text of each section without its heading and subsections, by its name."""
    lines = result.pages[f"api/{module}.md"].text.split("\n")
    nodes = parse("\n".join(lines)).nodes
    ends = [*(node.start for node in nodes[1:]), len(lines)]
    return {
        node.headings[-1]: "\n".join(lines[node.start + 1 : end]).strip()
        for node, end in zip(nodes, ends, strict=True)
    }


def reference(files, **manifest):
    """What is read of a package named kiln. One text is its index.d.ts."""
    install("kiln", {"index.d.ts": files} if isinstance(files, str) else files, **manifest)
    return read("installed:kiln")


def modules(result):
    return [path.removeprefix("api/").removesuffix(".md") for path in result.pages if path.startswith("api/")]


def code(*signatures):
    return "```ts\n" + "\n\n".join(signatures) + "\n```"
