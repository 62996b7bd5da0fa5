import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import yaml
from hatchling.builders.wheel import WheelBuilder

from docshelf.cli.parser import build_parser

ROOT = Path(__file__).parents[2]
FILE = ROOT / "skills/docshelf/SKILL.md"
TEXT = FILE.read_text(encoding="utf-8")


def test_the_front_matter_is_as_the_specification_asks():
    start, head, body = TEXT.split("---\n", 2)
    fields = yaml.safe_load(head)
    assert start == "" and fields.keys() == {"name", "description", "license", "compatibility"}
    assert fields["name"] == FILE.parent.name == "docshelf"
    assert 0 < len(fields["description"]) <= 1024 and 0 < len(fields["compatibility"]) <= 500
    assert len(body.splitlines()) < 500


def test_every_command_in_it_parses():
    commands = re.findall(r"(?m)^docshelf (.*)$", TEXT) + re.findall(r"`docshelf ([^`]+)`", TEXT)
    handlers = {build_parser().parse_args(shlex.split(each)).handler for each in commands}
    assert {"reading:context", "reading:toc", "reading:show", "changes:run"} <= handlers


def test_a_checkout_and_a_wheel_both_print_it(cli, tmp_path):
    assert cli("skill").stdout == TEXT
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "site-packages")
    command = [sys.executable, "-m", "docshelf", "skill"]
    assert subprocess.check_output(command, cwd=installed, encoding="utf-8") == TEXT
