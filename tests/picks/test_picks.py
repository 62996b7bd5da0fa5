import json
import random
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docshelf import DocshelfError, Shelf
from docshelf.errors import NotFoundError
from docshelf.picks.signature import Signature, Wording, make_signature
from tests.conftest import write
from tests.support.projects import project, server

__all__ = ["project", "server"]

COOLING = """\
Let the kiln cool overnight before you open the door. A sudden draught cracks the ware,
and the glaze crazes. Watch the pyrometer, and wait until it reads under one hundred degrees.
"""
LOADING = "Stack the shelves evenly, with the tallest pots at the back and a finger's gap between them.\n"
VENTING = "Run the fan from the first hour, since sulphur and carbon burn out of the clay early on.\n"
FLUSH = "```python\ndef flush() -> None\n```\n"
PAGE = f"# Firing\n\n## Loading\n\n{LOADING}\n## Cooling\n\n{COOLING}"
REF = "kiln/firing.md#cooling"


def examples(*texts):
    return {"firing.md": "# Firing\n\n" + "".join(f"## Example\n\n{text}\n" for text in texts)}


def call(verb):
    return (
        f"Sends a `{verb}` request. It takes the same arguments as `request`, returns a response, "
        "raises on a timeout, and follows no redirects unless you ask for that.\n"
    )


@pytest.fixture
def publish(shelf, tmp_path):
    """Makes these files the whole of the library kiln."""

    def replace_all(files):
        shutil.rmtree(tmp_path / "docs", ignore_errors=True)
        shelf.add(write(tmp_path / "docs", files), name="kiln", embed=False)

    replace_all({"firing.md": PAGE})
    return replace_all


def picked(shelf, name="@mine"):
    return [passage.ref for passage in shelf.context(picks=[name]).passages]


# Before, the saved ref, after, and where it must be then (None: gone).
CHANGES = {
    "edited": ({"firing.md": PAGE}, REF, {"firing.md": PAGE.replace("overnight", "for a day")}, REF),
    "rewritten": ({"firing.md": PAGE}, REF, {"firing.md": PAGE.replace(COOLING, "Be patient.\n")}, REF),
    "renamed": (
        {"firing.md": PAGE},
        REF,
        {"firing.md": PAGE.replace("Cooling", "Afterwards")},
        "kiln/firing.md#afterwards",
    ),
    "parent renamed": ({"firing.md": PAGE}, REF, {"firing.md": PAGE.replace("# Firing", "# Fire")}, REF),
    "moved, renamed, edited and wrapped anew": (
        {"firing.md": PAGE},
        REF,
        {
            "firing.md": f"# Firing\n\n{LOADING}",
            "after/#1.md": "# After\n\n## Wait\n\n"
            + COOLING.replace("\n", " ").replace(". ", ".\n").replace("overnight", "for a whole day"),
        },
        "kiln/after/%231.md#wait",
    ),
    "its heading given to other text": (
        {"firing.md": PAGE},
        REF,
        {"firing.md": f"# Firing\n\n## Cooling\n\n{VENTING}\n## Waiting\n\n{COOLING}"},
        "kiln/firing.md#waiting",
    ),
    "rewritten while an old copy stays": (
        {"firing.md": PAGE, "old/firing.md": PAGE},
        REF,
        {"firing.md": PAGE.replace(COOLING, VENTING), "old/firing.md": PAGE},
        REF,
    ),
    "page renamed": ({"firing.md": PAGE}, "kiln/firing.md", {"guide/fire.md": PAGE}, "kiln/guide/fire.md"),
    "parent with one child renamed": (
        {"firing.md": f"# Firing\n\n## Cooling\n\n### Slowly\n\n{COOLING}"},
        REF,
        {"firing.md": f"# Firing\n\n## Waiting\n\n### Slowly\n\n{COOLING}"},
        "kiln/firing.md#waiting",
    ),
    "converted and rewritten": (
        {"firing.rst": f"Cooling\n=======\n\n{COOLING}"},
        "kiln/firing.rst#cooling",
        {"firing.md": f"# Cooling\n\n{VENTING}"},
        REF,
    ),
    "moved and edited while a copy stays": (
        {"firing.md": PAGE, "faq.md": f"# FAQ\n\n{COOLING}"},
        REF,
        {"guide/firing.md": PAGE.replace("overnight", "for a day"), "faq.md": f"# FAQ\n\n{COOLING}"},
        "kiln/guide/firing.md#cooling",
    ),
    "rewritten beside a title in another case": (
        {"api.md": f"# Fire {{#Fire}}\n\n{COOLING}\n# fire\n\n{LOADING}"},
        "kiln/api.md#Fire",
        {"api.md": f"# Fire {{#Fire}}\n\n{VENTING}\n# fire\n\n{LOADING}"},
        "kiln/api.md#Fire",
    ),
    "deleted": ({"firing.md": PAGE}, REF, {"firing.md": f"# Firing\n\n## Venting\n\n{VENTING}"}, None),
    "deleted beside a lookalike": (
        {"api.md": f"# API\n\n## get\n\n{call('GET')}\n## put\n\n{call('PUT')}"},
        "kiln/api.md#get",
        {"api.md": f"# API\n\n## put\n\n{call('PUT')}"},
        None,
    ),
    "deleted, and its bare signature is new elsewhere": (
        {"pipes.md": f"# Pipe.flush\n\n{FLUSH}"},
        "kiln/pipes.md#pipeflush",
        {"pipes.md": "# Pipes\n", "logs.md": f"# Log.flush\n\n{FLUSH}"},
        None,
    ),
    "bare code renamed on its page": (
        {"pipes.md": f"# Flush\n\n{FLUSH}"},
        "kiln/pipes.md#flush",
        {"pipes.md": f"# Flushing\n\n{FLUSH}"},
        "kiln/pipes.md#flushing",
    ),
    "split into lesser pieces": (
        {"a.md": f"# All\n\n{COOLING}{LOADING}{VENTING}"},
        "kiln/a.md#all",
        {"a.md": f"# One\n\n{COOLING}\n# Two\n\n{LOADING}\n# Three\n\n{VENTING}"},
        None,
    ),
    "duplicate pushed down": (
        examples(LOADING, COOLING),
        "kiln/firing.md#example-1",
        examples(VENTING, LOADING, COOLING),
        "kiln/firing.md#example-2",
    ),
    "duplicate among lookalikes": (
        examples(call("GET"), call("PUT")),
        "kiln/firing.md#example-1",
        examples(call("HEAD"), call("GET"), call("PUT")),
        "kiln/firing.md#example-2",
    ),
    "duplicate edited": (
        examples(LOADING, COOLING),
        "kiln/firing.md#example-1",
        examples(LOADING, COOLING.replace("overnight", "for a day")),
        "kiln/firing.md#example-1",
    ),
    "duplicate deleted": (
        examples(LOADING, COOLING, VENTING),
        "kiln/firing.md#example-1",
        examples(LOADING, VENTING),
        None,
    ),
    "first duplicate deleted": (
        examples(COOLING, LOADING),
        "kiln/firing.md#example",
        examples(LOADING),
        None,
    ),
    "gains a duplicate": (
        examples(COOLING),
        "kiln/firing.md#example",
        examples(LOADING, COOLING),
        "kiln/firing.md#example-1",
    ),
    "duplicate under its own parent, rewritten": (
        {"a.md": f"# Load\n\n## Example\n\n{LOADING}\n# Cool\n\n## Example\n\n{COOLING}"},
        "kiln/a.md#example-1",
        {"a.md": f"# Cool\n\n## Example\n\n{VENTING}\n# Load\n\n## Example\n\n{LOADING}"},
        "kiln/a.md#example",
    ),
    "Japanese, moved and edited": (
        {"a.md": "# 冷却\n\n扉を開ける前に一晩窯を冷ましてください。急な風は作品を割ります。\n"},
        "kiln/a.md#冷却",
        {"b.md": "# 待つ\n\n扉を開ける前に一日窯を冷ましてください。急な風は作品を割ります。\n"},
        "kiln/b.md#待つ",
    ),
}


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(("before", "ref", "after", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_pick_follows_its_section(shelf, publish, caplog, in_project, before, ref, after, expected):
    publish(before)
    shelf.picks.save("mine", [ref], project=in_project)
    publish(after)
    (saved,) = shelf.picks.list()
    if expected is None:
        assert (saved.refs, saved.gone) == ((), (ref,))
        with pytest.raises(NotFoundError, match=f"{ref} is gone"):
            picked(shelf)
    else:
        assert picked(shelf) == list(saved.refs) == [expected]
        assert (f"{ref} is now {expected}" in caplog.text) == (ref != expected)


def test_shuffled_sections_are_each_found_again(shelf, publish):
    rng = random.Random(5)
    words = (COOLING + LOADING + VENTING).split()
    texts = [" ".join(rng.choices(words, k=rng.randint(12, 80))) + "\n" for _ in range(24)]
    publish(examples(*texts))
    shelf.picks.save("mine", [section.ref for section in shelf.toc("kiln")[1:]])
    kept = rng.sample(texts, 20)
    publish({f"{n}.md": examples(*kept[n::4])["firing.md"] for n in range(4)})
    saved = shelf.picks.get("mine")
    assert [shelf.read(ref).split("\n")[2] + "\n" for ref in saved.refs] == [t for t in texts if t in kept]
    assert len(saved.gone) == 4


def test_a_file_edited_since_the_last_refresh_is_followed(shelf, publish, tmp_path):
    publish(examples(LOADING, COOLING))
    shelf.picks.save("mine", ["kiln/firing.md#example-1"])
    write(tmp_path / "docs", examples(VENTING, LOADING, COOLING))
    assert COOLING in shelf.context(picks=["@mine"]).text


def test_picks_survive_an_upgrade(shelf, server, caplog):
    server.publish("kiln", "1.0", {"docs/firing.md": PAGE})
    server.publish("kiln", "2.0", {"docs/after.md": f"# Waiting\n\n{COOLING}"})
    shelf.add("pypi:kiln==1.0", embed=False)
    shelf.picks.save("mine", ["Cooling"])
    shelf.add("pypi:kiln==2.0", embed=False)
    assert picked(shelf) == ["kiln/docs/after.md#waiting"]

    shelf.picks.save("old", ["kiln@1.0/docs/firing.md#cooling"])
    assert picked(shelf, "@old") == ["kiln@1.0/docs/firing.md#cooling"]
    shelf.remove("kiln@1.0")
    assert picked(shelf, "@old") == ["kiln/docs/after.md#waiting"]
    assert "kiln@1.0/docs/firing.md#cooling is now" in caplog.text


def test_picks_outlast_their_library(shelf, publish, tmp_path):
    shelf.add(write(tmp_path / "other", {"a.md": f"# Venting\n\n{VENTING}"}), embed=False)
    shelf.picks.save("mine", ["Cooling", "Venting"])
    shelf.remove("kiln")
    with pytest.raises(NotFoundError, match="needs the library kiln") as raised:
        picked(shelf)
    assert "picks save" not in str(raised.value)
    with pytest.raises(NotFoundError, match="kiln"):
        shelf.picks.save("mine", ["@mine"])
    publish({"moved.md": PAGE})
    assert picked(shelf) == ["kiln/moved.md#cooling", "other/a.md#venting"]


def test_saving_a_set_anew_settles_it(shelf, publish, caplog):
    shelf.picks.save("mine", ["Loading", "Cooling"], "When do I open it?")
    publish({"firing.md": f"# Firing\n\n## Waiting\n\n{COOLING}"})
    with pytest.raises(NotFoundError, match=r"#loading is gone.*`docshelf picks save mine @mine`"):
        picked(shelf)
    saved = shelf.picks.save("MINE", ["@mine"])
    assert "#loading is gone" in caplog.text
    assert (saved.refs, saved.question) == (("kiln/firing.md#waiting",), "When do I open it?")
    assert shelf.picks.list() == [saved]


def test_a_team_shares_picks_through_its_manifest(shelf, publish, project, tmp_path):
    original = '# Ours\n[libraries]\nclay = "pypi:clay"  # pinned later\n\n[picks.hand]\nrefs = ["Loading"]\n'
    manifest = write(project, {"docshelf.toml": b"\xef\xbb\xbf" + original.replace("\n", "\r\n").encode()})
    manifest /= "docshelf.toml"
    shelf.picks.save("cool.v2", ["Cooling"], 'When is it "safe"?', project=True)
    assert manifest.read_text().startswith(original)
    assert tomllib.loads(manifest.read_text())["picks"]["cool.v2"]["refs"] == [REF]

    with Shelf(tmp_path / "teammate") as theirs:
        theirs.add(write(tmp_path / "newer", {"b.md": PAGE.replace("Cooling", "Wait")}), "kiln", embed=False)
        assert picked(theirs, "@cool.v2") == ["kiln/b.md#wait"]
        assert picked(theirs, "@hand") == ["kiln/b.md#loading"]
        with pytest.raises(DocshelfError, match="--project"):
            theirs.picks.save("hand", ["Wait"])
        theirs.picks.remove("cool.v2")
    assert manifest.read_text().strip() == original.strip()


@pytest.mark.parametrize(
    "entry",
    [
        "[picks.hand]\nrefs = ['Loading']\n[libraries]\n[picks.other]\nrefs = ['Loading']",
        "[picks]\nhand = { refs = ['Loading'] }",
        "[picks]\nhand = ['Loading']",
        "picks = { hand = { refs = ['Loading'] } }",
    ],
)
def test_a_hand_written_set_can_be_used_and_changed(shelf, publish, project, entry):
    write(project, {"docshelf.toml": entry})
    shelf.picks.save("hand", ["@hand", "Cooling"], project=True)
    shelf.picks.save("new", ["Cooling"], project=True)
    assert picked(shelf, "@hand") == ["kiln/firing.md#loading", REF]
    shelf.picks.remove("hand")
    assert picked(shelf, "@new") == [REF] and "hand" not in [saved.name for saved in shelf.picks.list()]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("picks = 3", "picks is not valid: Expected `object`"),
        ("[picks.mine]\nref = ['Cooling']", "unknown field `ref`"),
        ("[picks.mine]\nrefs = [1]", r"Expected `str`, got `int` - at `\$.refs"),
        ("[picks.mine]\nrefs = ['Colling']", "Candidates: kiln/firing.md#cooling"),
        (f"[picks.mine]\nrefs = ['{REF}']\nsignatures = {{ '{REF}' = 'x!' }}", "damaged"),
    ],
)
def test_a_wrong_entry_is_explained(shelf, publish, project, entry, message):
    write(project, {"docshelf.toml": entry})
    with pytest.raises(DocshelfError, match=message):
        picked(shelf)


def test_dotted_keys_are_edited_rightly_or_not_at_all(shelf, publish, project):
    entry = "picks.hand.refs = ['Loading']\ntitle = 'Ours'\n"
    manifest = write(project, {"docshelf.toml": entry}) / "docshelf.toml"
    try:
        shelf.picks.save("new", ["Cooling"], project=True)
    except DocshelfError as error:
        assert "[picks.NAME]" in str(error) and manifest.read_text() == entry
    else:
        assert tomllib.loads(manifest.read_text())["title"] == "Ours" and picked(shelf, "@new") == [REF]
    assert picked(shelf, "@hand") == ["kiln/firing.md#loading"]


def test_bad_input_leaves_a_set_as_it_was(shelf, publish):
    saved = shelf.picks.save("mine", ["Cooling"])
    for name, refs in [
        ("mine", []),
        ("mine", ["Loading", "Nothing"]),
        ("a/b", ["Cooling"]),
        ("", ["Cooling"]),
    ]:
        with pytest.raises(DocshelfError):
            shelf.picks.save(name, refs)
    with pytest.raises(NotFoundError, match="There are: mine"):
        picked(shelf, "@mien")
    assert shelf.picks.list() == [saved]


def test_a_heading_may_start_with_an_at_sign(shelf, publish):
    publish({"api.md": f"# API\n\n## @fired\n\n{COOLING}"})
    assert picked(shelf, "@fired") == ["kiln/api.md#fired"]


@given(st.text(), st.text())
def test_a_signature_survives_its_text_form(text, title):
    signature = make_signature(text, (title,), [(title,)])
    assert Signature.parse(str(signature)) == signature and len(str(signature)) < 450
    assert signature.likeness(Wording.of(f"**{text}**\n")) == (100 if signature.size else 0)


def test_the_commands(shelf, publish, cli, project):
    assert REF in cli("picks", "save", "mine", "cooling", "--question", "When?", "--project").stdout
    publish({"firing.md": PAGE.replace("Cooling", "Wait")})
    shown = cli("context", "--pick", "@mine")
    assert COOLING in shown.stdout and f"{REF} is now kiln/firing.md#wait" in shown.stderr
    (listed,) = json.loads(cli("picks", "list", "--json").stdout)
    assert (listed["refs"], listed["question"], listed["project"]) == (["kiln/firing.md#wait"], "When?", True)
    assert "Removed @mine" in cli("picks", "remove", "mine").stdout
    assert "No picks are saved" in cli("picks", "list").stderr
