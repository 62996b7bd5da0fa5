"""What a library's `embedder` says: the model, and how passages are put to it.

Release 0.1 stored the model's name alone, and had it read whole passages. Such a library keeps its vectors,
which are as good, until a refresh makes them anew.
"""

_SECOND = " (2)"


def current_recipe(embedder: str) -> str:
    return model_of(embedder) + _SECOND


def model_of(embedder: str) -> str:
    return embedder.removesuffix(_SECOND)


def is_first_recipe(embedder: str) -> bool:
    return not embedder.endswith(_SECOND)
