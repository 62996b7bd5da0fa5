"""`Shelf.meter` says what picks cost, when `context` would refuse them too."""

from tests.conftest import write

RETRIES = "tidewater/guide/retries.md"


def test_it_agrees_with_the_context(tidewater):
    meter = tidewater.meter("run a job every night", picks=["Backoff"], budget=500)
    alone = tidewater.context(picks=["Backoff"])
    assert meter.context == tidewater.context("run a job every night", picks=["Backoff"], budget=500)
    assert (meter.picks, meter.picked_tokens, meter.gone) == (alone.passages, alone.tokens, {})
    assert meter.picked_tokens < meter.context.tokens <= 500


def test_picks_fit_exactly_what_it_says_they_cost(tidewater):
    cost = tidewater.meter(picks=[RETRIES]).picked_tokens
    assert tidewater.meter(picks=[RETRIES], budget=cost).context.tokens == cost
    over = tidewater.meter(picks=[RETRIES], budget=cost - 1)
    assert (over.context, over.picked_tokens, len(over.picks)) == (None, cost, 1)


def test_a_pick_within_another_is_counted_once(tidewater):
    assert tidewater.meter(picks=["Backoff", RETRIES, RETRIES]) == tidewater.meter(picks=RETRIES)


def test_one_that_is_gone_does_not_hide_the_others(tidewater):
    meter = tidewater.meter(picks=[f"{RETRIES}#backof", "Backoff", "@none"])
    assert [each.ref for each in meter.picks] == [f"{RETRIES}#backoff"]
    assert list(meter.gone) == [f"{RETRIES}#backof", "@none"]
    assert f"{RETRIES}#backoff" in meter.gone[f"{RETRIES}#backof"]


def test_a_saved_set_is_followed_through_edits(shelf, tmp_path):
    slip = "\n\nSlip is clay that has been thinned with water.\n\n"
    shelf.add(
        docs := write(tmp_path / "pots", {"a.md": f"# Slip{slip}# Wax\n\nWax repels glaze.\n"}), embed=False
    )
    shelf.picks.save("both", ["Slip", "Wax"])
    write(docs, {"a.md": f"# Slurry{slip}# Wax\n\nWax repels glaze.\n"})
    moved = shelf.meter(picks="@both")
    assert (len(moved.picks), moved.gone) == (2, {}) and "pots/a.md#slurry" in moved.notes[0]
    write(docs, {"a.md": f"# Slurry{slip}"})
    lost = shelf.meter(picks="@both")
    assert [each.ref for each in lost.picks] == ["pots/a.md#slurry"] and "#wax" in lost.gone["@both"]
