"""The docshelf command: parse, call the Shelf, print."""

import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from docshelf.cli.notices import Notices
from docshelf.cli.output import warn
from docshelf.cli.parser import build_parser
from docshelf.cli.progress import display
from docshelf.errors import DocshelfError
from docshelf.shelf import Shelf
from docshelf.store.locations import without_passwords

_INTERRUPTED = 130


def run() -> int:
    """`main`, as the whole life of a process."""
    # Imports make many objects and no garbage. Looking through them, now and at exit, is a tenth of a search.
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a terminal has its own encoding; a pipe gets UTF-8
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # The matrices of a search are small: more threads only add their start-up to every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    args = build_parser().parse_args(argv)
    logger, notices = logging.getLogger("docshelf"), Notices()
    logger.addHandler(notices)
    logger.propagate = False
    try:
        module, _, function = args.handler.partition(":")
        with Shelf(progress=display.step, add_sources=True) as shelf:
            status: int = getattr(import_module(f"docshelf.cli.{module}"), function)(shelf, args)
        sys.stdout.flush()
        return status
    except DocshelfError as error:
        warn(f"docshelf: {' '.join(without_passwords(str(error)).splitlines())}")
    except BrokenPipeError:  # the reader has what it wanted
        _drop_output()
        return 0
    except KeyboardInterrupt:
        warn("docshelf: Interrupted. The shelf is whole; the same command goes on from here.")
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("DOCSHELF_DEBUG"):
            raise
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            _drop_output()
            warn(f"docshelf: {error.strerror}. Free some, then run the command again.")
        else:
            warn(f"docshelf: Failed with {error!r}. DOCSHELF_DEBUG=1 shows where.")
    finally:
        display.stop()
        logger.removeHandler(notices)
        logger.propagate = True
    return 1


def _drop_output() -> None:
    """Or Python would try to flush it again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
