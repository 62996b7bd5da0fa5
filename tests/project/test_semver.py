import itertools
import json
import shutil
import subprocess
from pathlib import Path

from docshelf.project.semver import newest_within, satisfies
from tests.support.projects import needs

VERSIONS = ["0.0.3", "0.0.4", "0.2.3", "0.2.9", "0.3.0", "1.0.0", "1.2.3-beta.2", "1.2.3-beta.10", "1.2.3"]
VERSIONS += ["1.2.4+build", "1.10.0", "2.0.0-rc.1", "2.0.0", "3.1.0"]
BOUNDS = [
    "0",
    "0.0",
    "0.0.3",
    "0.2",
    "0.2.3",
    "1",
    "1.x",
    "1.2",
    "1.2.x",
    "1.2.3",
    "1.2.3-beta.3",
    "2.0.0-rc.0",
]
RANGES = [
    sign + bound for sign, bound in itertools.product(["", "=", "^", "~", ">", ">= ", "<", "<="], BOUNDS)
]
RANGES += ["", "*", ">=1.2 <2", "1.0.0 - 1.2", "^0.2.3 || ^3", "v1.2.3", "latest"]


@needs("npm")
def test_ranges_mean_what_they_do_to_npm():
    semver = Path(shutil.which("npm")).resolve().parents[1] / "node_modules/semver"
    script = f"""const semver = require({json.dumps(str(semver))});
        const within = (range) => {VERSIONS}.filter((version) => semver.satisfies(version, range));
        console.log(JSON.stringify({RANGES}.map(within)))"""
    expected = json.loads(subprocess.check_output(["node", "-e", script]))
    ours = {wanted: [version for version in VERSIONS if satisfies(version, wanted)] for wanted in RANGES}
    assert ours == dict(zip(RANGES, expected, strict=True))


def test_the_newest_is_by_number():
    assert newest_within(VERSIONS, "^1") == "1.10.0"
    assert newest_within(VERSIONS, "<1.2.3-rc") == "1.2.3-beta.10"
    assert newest_within(VERSIONS, "^9") == ""
