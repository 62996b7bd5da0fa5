"""docshelf beside LlamaIndex (eval/peer.py), fastembed, and the machine's own int8 arithmetic."""

import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np

from bench.common import DOCSHELF, Bench, Run, run, typical
from docshelf.ingest.headings import parse
from docshelf.retrieval.embedding.minilm import MiniLM, load_tokenizer
from docshelf.retrieval.embedding.model_files import model_files
from docshelf.retrieval.embedding.thinning import thin
from docshelf.retrieval.index.passage_index import index_page, searched_text
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.types import Page

COLUMNS = ("Measure", "docshelf", "Against", "Ratio")
LAYERS, WIDTH = 6, 384


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    peer = [bench.peer, bench.shared / "eval/peer.py"]
    docs, home, store = bench.folder("uv") / "docs", bench.scratch / "uv-shelf", bench.scratch / "uv-peer"
    question = bench.asked("uv")[0]

    def add(*options: str, command: object = DOCSHELF) -> Run:
        return run([command, "add", docs, "--name", "uv", *options], bench.empty(home.name))

    indexing = typical(lambda: run([*peer, "index", docs, bench.empty(store.name)]), 3)
    yield compared("Add uv until searchable by keyword", typical(lambda: add("--no-embed"), 5), indexing)
    earlier = typical(lambda: add(command=bench.baseline.with_name("docshelf")), 5)
    yield compared("Add uv, embedding included", adding := typical(add, 5), indexing)
    yield compared("The same, against 0.1.0", adding, earlier)
    ours = typical(lambda: run([DOCSHELF, "search", question], home), 15)
    yield compared(
        "One search in a new process", ours, typical(lambda: run([*peer, "query", store, question]), 3)
    )
    yield from embedding(bench)


def compared(label: str, ours: Run, theirs: Run) -> tuple[str, ...]:
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    return label, str(ours), str(theirs), f"{speed:.1f} times as fast, {memory:.0%} of the memory"


def embedding(bench: Bench) -> Iterator[tuple[str, ...]]:
    """The others are given the same passages, and read them whole."""
    with bench.shelf("uv") as shelf:
        pages = [Page(each.page, "", shelf.read(each.ref)) for each in shelf.pages("uv")]
    indexed = [index_page(page, parse(page.text)) for page in pages]
    texts = [searched_text(page.topic, chunk) for page in indexed for chunk in page.chunks]
    embedder = MiniLM()  # a new one, which has met none of these words
    start = perf_counter()
    count = sum(1 for _ in embedder.embed_passages(texts))
    seconds = perf_counter() - start
    for label, python, library in (
        (f"Embedding uv's {count:,} passages, against fastembed in int8", bench.fastembed, "fastembed"),
        ("The same, against sentence-transformers", bench.peer, "sentence-transformers"),
    ):
        theirs = embed_elsewhere(bench, python, library, list(map(for_embedding, texts)))
        yield label, f"{seconds:.2f} s", f"{theirs:.2f} s", f"{theirs / seconds:.1f} times as fast"
    rate, limit = operations(texts) / seconds / 1e9, int8_limit() / 1e9
    yield (
        "Its arithmetic, against bare int8 products",
        f"{rate:,.0f} GOP/s",
        f"{limit:,.0f} GOP/s",
        f"{rate / limit:.0%}",
    )


def embed_elsewhere(bench: Bench, python: Path, library: str, texts: list[str]) -> float:
    given = bench.scratch / "texts.json"
    given.write_text(json.dumps(texts))
    command = [python, "-P", Path(__file__).with_name("embedders.py"), library, given]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def operations(texts: list[str]) -> float:
    """Multiplications and additions in the model's matrix products: the dense layers, and attention."""
    encode = load_tokenizer(model_files()[1]).encode
    lengths = np.array([len(thin(text, lambda word: tuple(encode(word).ids[1:-1]))) + 2.0 for text in texts])
    return 2 * LAYERS * np.sum(12 * WIDTH**2 * lengths + 2 * WIDTH * lengths**2)


def int8_limit() -> float:
    """Operations a second when every core does nothing but the model's largest product."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    left, right = np.ones((256, WIDTH), np.uint8), np.ones((WIDTH, 4 * WIDTH), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", TensorProto.UINT8, left.shape)],
        [helper.make_tensor_value_info("product", TensorProto.INT32, None)],
        [numpy_helper.from_array(right, "right")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    cores, runs = os.cpu_count(), 2000
    with ThreadPoolExecutor(cores) as pool:
        start = perf_counter()
        list(pool.map(lambda _: all(session.run(None, {"left": left}) for _ in range(runs)), range(cores)))
    return cores * runs * 2 * len(left) * right.size / (perf_counter() - start)
