"""Finding a gold passage from its first and last words."""

import pytest

from bench.package_sets import MOST_WORDS, LocatorError, locate


@pytest.mark.parametrize(
    "passage",
    [
        "Set max_age to keep [old jobs](jobs.md#old) for a week",
        "SET `max_age` to keep\n*old* [jobs][1] for a week",
    ],
)
def test_markup_case_and_link_targets_do_not_count(passage):
    page = f"Once a week. {passage}. Or for a week more."
    assert locate(page, "Set max age", "jobs for a week") == passage


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        ("Nothing of the kind.", "in 0 places"),
        ("Set the age to one day. Set the age again.", "in 2 places"),
        ("One day. Set the age.", "not within"),
        (f"Set the age {'and so on ' * MOST_WORDS} one day.", "not within"),
    ],
    ids=["missing", "ambiguous", "ends before it starts", "ends far away"],
)
def test_a_passage_that_cannot_be_told_is_refused(page, problem):
    with pytest.raises(LocatorError, match=problem):
        locate(page, "Set the age", "one day")
