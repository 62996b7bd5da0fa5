import pytest

from docshelf.changes.questions import upgrade_asked
from docshelf.changes.releases import release_number


@pytest.mark.parametrize(
    "question",
    [
        "how do I migrate from 0.27 to 0.28?",
        "What changed between kiln 0.27 and 0.28",
        "upgrading kiln from v0.27 to v0.28, what breaks?",
        "breaking changes 0.27 -> 0.28",
        "I need to port my code from version 0.27.x to 0.28.x of kiln",
        "kiln==0.27 to kiln==0.28",
        "what do I need to know when updating from `0.27` to `0.28`?",
    ],
)
def test_an_upgrade(question):
    asked = upgrade_asked(question, {"kiln"})
    assert (str(asked.since), str(asked.until)) == ("0.27", "0.28")


@pytest.mark.parametrize(
    "question",
    [
        "change the timeout from 5.0 to 10.0",
        "timeout from 5.0 to 10.0",
        "upgrade HTTP/1.1 to 2",
        "upgrade a connection from 1.1 to 2.0",
        "migrate from Python 3.8 to 3.12",
        "upgrade Python from 3.8 to 3.12",
        "migrate from requests",
        "change from 1.5 to 2.5 seconds",
        "go from 1 to 2",
        "migrate from 1.0 to 2.0 of the schema",
        "kiln retries 3 and 5",
    ],
)
def test_just_two_numbers(question):
    assert upgrade_asked(question, {"kiln"}) is None


@pytest.mark.parametrize(
    ("question", "had", "versions"),
    [
        ("what's new in kiln since 1.2?", "", ("1.2", "None")),
        ("breaking changes since kiln v1.2", "", ("1.2", "None")),
        ("how do I upgrade kiln to 2.0?", "1.4.1", ("1.4.1", "2.0")),
        ("migrate to kiln v2", "1.4.1", ("1.4.1", "2")),
        ("how do I upgrade kiln to 2.0?", "", None),
        ("how do I upgrade kiln to 2.0?", "2.0.3", None),
        ("upgrade to Python 3.12", "1.4.1", None),
        ("what changed since 1.2?", "", None),
        ("kiln is slow since 1.2", "", None),
    ],
)
def test_a_question_with_one_version(question, had, versions):
    asked = upgrade_asked(question, {"kiln"}, release_number(had))
    assert (asked and (str(asked.since), str(asked.until))) == versions
