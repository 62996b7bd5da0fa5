import random
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.decoding import declared_charset, decode
from docshelf.errors import FormatError
from docshelf.ingest.formats import convert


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


FOREIGN = [
    ("shift_jis", "まず設定ファイルを作成します。"),
    ("shift_jis", "インストール"),
    ("euc-jp", "まず設定ファイルを作成します。"),
    ("gbk", "安装"),
    ("big5", "使用之前，請先建立設定檔。"),
    ("euc-kr", "설정 파일을 먼저 만드세요."),
    ("windows-1251", "Печь"),
    ("koi8-r", "Сначала создайте файл"),
    ("windows-1253", "Πρώτα το αρχείο"),
    ("windows-1250", "Zażółć gęślą jaźń"),
    ("windows-1250", "Před použitím vytvořte soubor s nastavením."),
    ("iso-8859-2", "Najpierw utwórz plik ustawień, a następnie włącz piec."),
    ("windows-1254", "Fırını çalıştırmadan önce ayar dosyasını oluşturun."),
    ("macintosh", "Créez d’abord le fichier de réglages, à côté du four."),
    ("iso-2022-jp", "まず設定ファイルを作成します。"),
]


@pytest.mark.parametrize("english", [0, 20_000])
@pytest.mark.parametrize(("encoding", "text"), FOREIGN)
def test_another_encoding_is_detected(encoding, text, english):
    text = "Run the kiln.\n" * english + text
    assert decode(text.encode(encoding)) == text


def test_a_guess_with_nothing_for_it_is_not_taken():
    with suppress(FormatError):
        assert decode((text := "パッケージをインストールしてください。").encode("cp932")) == text


def test_utf8_with_a_stray_byte_is_refused_rather_than_misread():
    with pytest.raises(FormatError, match="as UTF-8"):
        decode("Café – naïve".encode() + b" \xe9 and so on")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_byte_order_mark(encoding):
    assert decode("# Kiln\n\nFire it.\n".encode(encoding)) == "# Kiln\n\nFire it.\n"


def test_utf8_loads_no_detector():
    code = "import sys; from docshelf.decoding import decode; decode('é'.encode()); print(*sys.modules)"
    assert (
        b"chardet" not in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    )


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("iso-8859-13", "iso8859_13", "ė"),
        ("koi8-r", "koi8_r", "я"),
        ("shift_jis", "cp932", "①"),
        ("latin1", "cp1252", "€"),
    ],
)
def test_a_declaration_counts_where_a_guess_could_not_tell(charset, codec, text):
    assert decode(f"Kiln {text}".encode(codec), charset) == f"Kiln {text}"
    module = f"# -*- coding: {charset} -*-\n".encode()
    assert declared_charset(module) == charset


@pytest.mark.parametrize("text", ["«\xa0Été\xa0»", "“¿Él?” – ¡Sí!", "informações", "£5 ± 2 m³", "hääyö"])
def test_western_text_that_is_dense_with_accents(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(("charset", "text"), [*FOREIGN, ("iso-8859-1", "ÀÁÂÃ"), ("gb2312", "窯")])
def test_a_page_is_read_as_it_declares_unless_it_is_utf8(charset, text):
    page = f'<meta charset="{charset}"><p>{text}</p>'
    for encoding in (charset.replace("gb2312", "gbk"), "utf-8", "utf-16"):
        assert convert(page.encode(encoding), "a.html").text == f"{text}\n"


@pytest.mark.parametrize("charset", ["utf-8", "us-ascii", "nonsense", "zlib", "unicode_escape"])
def test_a_false_declaration_is_passed_over(charset):
    assert decode("Café".encode("cp1252"), charset) == "Café"
