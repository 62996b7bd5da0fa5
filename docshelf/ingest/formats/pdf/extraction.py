"""What PDFium finds in a file: the lines of each sheet, with their places and type, and the outline."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import byref, c_double, c_int, create_string_buffer
from dataclasses import dataclass, field

import pypdfium2 as pdfium
from pypdfium2 import raw

from docshelf.errors import FormatError
from docshelf.ingest.formats.conversion import Conversion

BROKEN_WORD = "\ufffe"  # PDFium puts it for a hyphen at the end of a line

_PDFIUM = threading.Lock()  # it must never run in two threads, even on different files
_LINE = re.compile(rf"[^\s{BROKEN_WORD}][^\r\n{BROKEN_WORD}]*+{BROKEN_WORD}?")
_WORD = re.compile(r"[^\W_]\S*")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_UNREADABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_MONOSPACED = re.compile(
    rb"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|monl|(?:cm|sf|tx|t1x)\w?tt", re.I
)
_FIXED_PITCH = 1
_SHEET_SIZE = 2000  # what each counts for besides its text, which bounds their number
_SAMPLED_SHEETS = 20
_SAMPLES = 5  # words of a line whose font is looked at


@dataclass(frozen=True, slots=True)
class PrintedLine:
    text: str
    left: float
    right: float
    y: float  # of the baseline, upwards
    size: float
    is_code: bool


@dataclass(frozen=True, slots=True)
class Bookmark:
    level: int  # from 1
    title: str
    sheet: int
    y: float | None


@dataclass(slots=True)
class PrintedDocument:
    title: str
    bookmarks: list[Bookmark]
    sheets: list[list[PrintedLine]] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)  # the sheets that are a picture with no text


def extract(data: bytes, conversion: Conversion) -> PrintedDocument:
    with _opened(data) as pdf:
        return _read(pdf, conversion)


def sample(data: bytes) -> tuple[list[str], bool]:
    """The text of a few sheets from all through a file, and whether they are all pictures with none."""
    texts, is_scanned = [], True
    with _opened(data) as pdf:
        for number in range(0, len(pdf), len(pdf) // _SAMPLED_SHEETS + 1):
            with closing(pdf[number]) as sheet, closing(sheet.get_textpage()) as text:
                texts.append(text.get_text_range().replace(BROKEN_WORD, ""))
                is_scanned = is_scanned and not texts[-1].strip() and _is_picture(sheet)
    return texts, is_scanned


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(data)) as pdf:
                yield pdf
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise FormatError("The PDF is locked with a password. Save a copy without one.") from error
            raise FormatError("The file is not a PDF, or is damaged. Get it again.") from error


def _read(pdf: pdfium.PdfDocument, conversion: Conversion) -> PrintedDocument:
    conversion.grow(len(pdf) * _SHEET_SIZE)
    try:
        document = PrintedDocument(_clean(pdf.get_metadata_value("Title")), list(_bookmarks(pdf)))
    except UnicodeError:
        document = PrintedDocument("", [])
    for number in range(len(pdf)):
        with closing(pdf[number]) as sheet, closing(sheet.get_textpage()) as text:
            conversion.grow(text.count_chars())
            document.sheets.append(lines := list(_lines(text)))
            if not lines and _is_picture(sheet):
                document.scanned.append(number)
    return document


def _bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for bookmark in pdf.get_toc():
        title, place = _clean(bookmark.get_title()), bookmark.get_dest()
        if title and place and (sheet := place.get_index()) is not None and sheet < len(pdf):
            mode, view = place.get_view()
            at = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0}.get(mode)
            y = view[at] if at is not None and at < len(view) else None
            yield Bookmark(bookmark.level + 1, " ".join(title.split()), sheet, y or None)


def _is_picture(sheet: pdfium.PdfPage) -> bool:
    width, height = sheet.get_size()
    boxes = (picture.get_bounds() for picture in sheet.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(
        sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > width * height / 2
    )


def _clean(text: str) -> str:
    return _UNREADABLE.sub("", text).translate(_LIGATURES).strip()


def _lines(sheet: pdfium.PdfTextPage) -> Iterator[PrintedLine]:
    text = sheet.get_text_range().replace("\x02", BROKEN_WORD)
    x, y, right, unused, flags = c_double(), c_double(), c_double(), c_double(), c_int()
    font, matrix = create_string_buffer(200), raw.FS_MATRIX()
    wide = 0  # characters so far that PDFium counts twice

    def index(position: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(sheet.raw, position + wide))

    def is_monospaced(position: int) -> bool:
        is_named = raw.FPDFText_GetFontInfo(sheet.raw, index(position), font, len(font), byref(flags))
        return bool(is_named and (flags.value & _FIXED_PITCH or _MONOSPACED.search(font.value)))

    for line in _LINE.finditer(text):
        starts = [word.start() for word in _WORD.finditer(text, *line.span())] or [line.start()]
        is_code = all(map(is_monospaced, [*starts[:: len(starts) // _SAMPLES + 1], starts[-1]]))
        middle = index(starts[len(starts) // 2])  # the first word may be a raised or enlarged one
        raw.FPDFText_GetCharOrigin(sheet.raw, index(line.start()), byref(x), byref(unused))
        raw.FPDFText_GetCharOrigin(sheet.raw, middle, byref(unused), byref(y))
        raw.FPDFText_GetMatrix(sheet.raw, middle, byref(matrix))
        size = raw.FPDFText_GetFontSize(sheet.raw, middle) * (abs(matrix.d) or 1)
        wide += len(_ASTRAL.findall(line[0]))
        last = index(line.start() + len(line[0].rstrip()) - 1)
        raw.FPDFText_GetCharBox(sheet.raw, last, byref(unused), byref(right), byref(unused), byref(unused))
        if (words := _clean(line[0])) and abs(x.value + y.value + right.value + size) < 1e9:
            yield PrintedLine(words, x.value, right.value, y.value, max(size, 1), is_code)
