"""Print the tables of docs/benchmarks.md. Run from the repository's root: python -m bench --help"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from bench.common import Bench

PARTS = (
    "quality",
    "peers",
    "tokens",
    "ablation",
    "choosing",
    "upgrades",
    "names",
    "errors",
    "first_question",
    "speed",
    "warm_search",
    "size",
    "commands",
    "formats",
    "crawl",
    "served_sites",
    "typescript_reference",
    "repeats",
    "source_trees",
    "assistant",
    "mcp",
    "web",
    "scale",
    "scale_speed",
    "team",
    "team_load",
    "python_reference",
)
NEEDS = {
    "peers": ("peer", "baseline"),
    "speed": ("peer", "fastembed", "baseline"),
    "warm_search": ("peer", "baseline"),
    "size": ("peer",),
    "tokens": ("baseline",),
    "first_question": ("baseline",),
    "commands": ("baseline",),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure docshelf.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder that holds eval/")
    parser.add_argument("--peer", type=Path, help="a Python with LlamaIndex")
    parser.add_argument("--baseline", type=Path, help="a Python with release 0.1.0")
    parser.add_argument("--fastembed", type=Path, help="a Python with fastembed")
    parser.add_argument("--scratch", type=Path, help="keep untimed set-up here between runs")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in args.parts or PARTS:
        if lacking := [f"--{option}" for option in NEEDS.get(part, ()) if not getattr(args, option)]:
            parser.error(f"`{part}` needs {' and '.join(lacking)}: see docs/benchmarks.md")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (args.scratch or Path(temporary)).absolute()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.shared.absolute(), scratch, args.peer, args.fastembed, args.baseline)
        for part in args.parts or PARTS:
            module = import_module(f"bench.{part}")
            columns = getattr(module, "COLUMNS", ("Measure", "Result"))
            print(f"\n## {part}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
            for row in module.measure(bench):
                print(f"| {' | '.join(row)} |", flush=True)


main()
