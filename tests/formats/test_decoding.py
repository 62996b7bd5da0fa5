import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.errors import FormatError
from docshelf.ingest.decoding import decode


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_valid_utf8_is_always_utf8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "latin-1"])
@pytest.mark.parametrize("text", ["é", "Café", "Größe: 5 µm", "Año ñ\n" * 900, "x" * 9000 + " naïve"])
def test_western_text(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_big_endian_and_windows_punctuation():
    assert decode("\ufeff窯 kiln".encode("utf-16-be")) == "窯 kiln"
    assert decode("“5 €” – so".encode("cp1252")) == "“5 €” – so"


def test_a_declaration_in_an_example_does_not_count():
    text = '<meta charset="windows-1252"> café'
    assert decode(text.encode()) == text


def test_line_ends_and_a_stray_nul():
    assert decode(b"a\r\nb\rc\nd\0") == "a\nb\nc\nd\ufffd"


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(5000), random.Random(1).randbytes(5000)], ids=len
)
def test_binary_is_refused(data):
    with pytest.raises(FormatError, match="binary"):
        decode(data)
