"""How far down the hits a right section is looked for."""

RANKED = 50


def rank_text(rank: int | None) -> str:
    return str(rank or f"over {RANKED}")
