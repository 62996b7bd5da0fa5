"""Print the tables of docs/benchmarks.md. Run from the repository's root: python -m bench --help"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from bench.common import Bench

PARTS = (
    "quality",
    "ablation",
    "speed",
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
    "python_reference",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure docshelf.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder that holds eval/")
    parser.add_argument("--peer", type=Path, help="a Python with LlamaIndex, for `speed`")
    parser.add_argument("--fastembed", type=Path, help="a Python with fastembed, for `speed`")
    parser.add_argument("--scratch", type=Path, help="keep untimed set-up here between runs")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if "speed" in (args.parts or PARTS) and not (args.peer and args.fastembed):
        parser.error("`speed` needs --peer and --fastembed: see docs/benchmarks.md")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (args.scratch or Path(temporary)).absolute()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.shared.absolute(), scratch, args.peer, args.fastembed)
        for part in args.parts or PARTS:
            module = import_module(f"bench.{part}")
            columns = getattr(module, "COLUMNS", ("Measure", "Result"))
            print(f"\n## {part}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
            for row in module.measure(bench):
                print(f"| {' | '.join(row)} |", flush=True)


main()
