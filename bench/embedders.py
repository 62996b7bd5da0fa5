"""Embed a JSON list of texts with another library, in that library's own Python.

Usage: embedders.py fastembed|sentence-transformers TEXTS.json    (prints the seconds taken)
"""

import json
import os
import sys
from pathlib import Path
from time import perf_counter


def fastembed():
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name = "Xenova/all-MiniLM-L6-v2"
    TextEmbedding.add_custom_model(
        name, PoolingType.MEAN, True, ModelSource(hf=name), 384, model_file="onnx/model_quantized.onnx"
    )
    model = TextEmbedding(name)
    # Up to 256 tokens a passage. Its default batch size is its fastest.
    model.model.tokenizer.enable_truncation(256)
    return lambda texts: list(model.embed(texts))


def sentence_transformers():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    embed = {"fastembed": fastembed, "sentence-transformers": sentence_transformers}[sys.argv[1]]()
    passages = json.loads(Path(sys.argv[2]).read_bytes())
    start = perf_counter()
    embed(passages)
    print(perf_counter() - start)
