"""Release numbers as people, registries and changelogs write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

# Early releases sort before the final one, whose stage is 0.
_STAGES = {"a": -3, "alpha": -3, "b": -2, "beta": -2, "c": -1, "rc": -1, "pre": -1, "preview": -1, "post": 1}
_EARLIEST_STAGE = -4
_STAGE = r"alpha|beta|preview|pre|rc|post|dev|next|canary|nightly|experimental|snapshot|[abc](?=\d)"
_SUFFIX = rf"(?:[-._ ]?(?:{_STAGE})(?![a-z])(?:[-._]?\d{{1,14}}(?!\d)){{0,2}}){{0,2}}"
NUMBER = rf"\d{{1,9}}(?:\.\d{{1,9}}){{0,4}}(?:\.[x*]){{0,2}}{_SUFFIX}"
_RELEASE = re.compile(rf"[v=^~]{{0,2}}(({NUMBER})(?:-[\w.-]{{1,60}})?)(?:\+[\w.-]+)?", re.I | re.A)


@dataclass(frozen=True, slots=True, order=True)
class ReleaseNumber:
    """1.2 equals 1.2.0, and 2.0rc1 equals 2.0.0-rc.1."""

    order: tuple[tuple[int, ...], int, tuple[int, ...]]
    numbers: tuple[int, ...] = field(compare=False)  # as many as were written
    text: str = field(compare=False)

    @property
    def is_early(self) -> bool:
        return self.order[1] < 0

    @property
    def is_series(self) -> bool:
        """Whether it may stand for several releases, as 0.27 and 4.x do."""
        return len(self.numbers) < 3 and not self.order[1]

    def covers(self, other: "ReleaseNumber") -> bool:
        if not self.is_series:
            return self == other
        return (*other.numbers, 0)[: len(self.numbers)] == self.numbers

    def __str__(self) -> str:
        return self.text


def release_number(text: str) -> ReleaseNumber | None:
    if not (found := _RELEASE.fullmatch(text.strip())):
        return None
    digits = re.match(r"\d+(?:\.\d+)*", found[1])
    assert digits
    numbers = tuple(map(int, digits[0].split(".")))
    suffix = re.sub(r"^(\.[x*])+", "", found[1][digits.end() :].lower())
    word = re.search("[a-z]+", suffix)
    stage = _STAGES.get(word[0] if word else "", _EARLIEST_STAGE) if suffix else 0
    counts = tuple(int(count) for count in re.findall(r"\d+", suffix))
    order = ((*numbers, 0, 0, 0, 0)[:5], stage, counts)
    return ReleaseNumber(order, numbers, found[1] if suffix else digits[0])


def tagged_number(tag: str) -> ReleaseNumber | None:
    """That of a version or of a tag: v1.2, rel_1_2, name@1.2."""
    found = re.search(r"(?:^|[^\d.])(\d+(?:[._]\d+)+.*)", tag)
    return release_number(tag) or (found and release_number(found[1].replace("_", ".")))


def newest_of(releases: Iterable[ReleaseNumber], series: ReleaseNumber | None = None) -> ReleaseNumber | None:
    """An early release is taken only if there is no other."""
    fitting = (each for each in releases if not series or series.covers(each))
    return max(fitting, key=lambda each: (not each.is_early, each), default=None)
