from docshelf.cli import run

raise SystemExit(run())
