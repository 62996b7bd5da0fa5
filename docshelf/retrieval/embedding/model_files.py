"""The default model's files: downloaded once, at a pinned revision, into the Hugging Face cache."""

import logging
import os
from functools import lru_cache
from pathlib import Path

from docshelf import settings
from docshelf.advice import Advice, Do
from docshelf.errors import EmbedderError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def or_keywords(remedy: str) -> Advice:
    text = f"{remedy}, or use keywords alone: `add --no-embed`, `search --mode keyword`."
    return Advice(Do.USE_KEYWORDS, text, remedy=remedy)


def model_files() -> list[Path]:
    """The network and the tokenizer."""
    cached = [_snapshot() / name for name in _FILES]
    return cached if all(map(Path.exists, cached)) else _download()


def is_everyday_word(word: str) -> bool:
    """Whether the model knows it whole. Until the model is downloaded, any word is taken for one."""
    try:
        return _is_listed(word, _snapshot())
    except OSError:
        return True


@lru_cache(1024)
def _is_listed(word: str, snapshot: Path) -> bool:
    """In the file as it is, since parsing that would take longer than a search."""
    return f'"{word}":'.encode() in (snapshot / _FILES[1]).read_bytes()


def _snapshot() -> Path:
    """The hub's documented cache layout. Importing its client to ask would double the time of a search."""
    caches = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME", caches / "huggingface"), "hub")
    return Path(hub, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION).expanduser()


def _download() -> list[Path]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its retries are not the user's concern
    offline = settings.offline()
    try:
        if not offline:  # one request finds a dead network, which a download retries for over 20 seconds
            get_hf_file_metadata(hf_hub_url(REPOSITORY, _FILES[0], revision=REVISION))
        with disable_progress_bars():
            return [
                Path(hf_hub_download(REPOSITORY, name, revision=REVISION, local_files_only=offline))
                for name in _FILES
            ]
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
        cause = "DOCSHELF_OFFLINE is set" if offline else type(error.__cause__ or error).__name__
        raise EmbedderError(
            f"Cannot download the embedding model {REPOSITORY} ({cause}).",
            or_keywords("Go online once to get it"),
        ) from error
