"""De los bytes de un archivo a filas de celdas, numeradas como en una hoja de cálculo."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import chardet

from rbmlib.datasets.errors import TableError
from rbmlib.tables.files import MAX_BYTES, Source

MAX_CELLS = 50_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman", "cp850"]
SIGNATURES = {
    rb"%PDF-": "un PDF",
    rb"\xd0\xcf\x11\xe0": "un .xls antiguo, un .doc o un libro con contraseña",
    rb"\x89PNG|\xd8\xff|GIF8[79]a": "una imagen",
    rb"(?i:<[!?]|<(html|head|meta|body|div|style|table)\b)|\{\\rtf": "un documento HTML, XML o RTF",
    rb'[\[\s]*\{\s*"|\[\s*[\["\n]': "JSON",
}
WORD = re.compile(rb"\d[\x80-\xff]+\d|(?<![A-Za-z])[A-Za-z\x80-\xff]++(?!\d)|[\x80-\xff]+")  # no parte un carácter
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\ufeff]")
SPACES = re.compile(r"[^\S\n]+")

Cell = str | float
Rows = dict[int, list[Cell]]
Originals = dict[tuple[int, int], Any]  # cómo estaba una celda en el archivo, por su fila y su posición


@dataclass(frozen=True, slots=True)
class Formatted:
    """Un número, una fecha o un valor lógico, con su formato de hoja de cálculo, como ``0.0%``."""

    value: Any
    number_format: str


def read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_file():
            raise FileNotFoundError(f"No existe el archivo «{source}».")
        check_size(Path(source).stat().st_size)
        return Path(source).read_bytes()
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise TypeError("read_table necesita una ruta o un archivo abierto en modo binario ('rb').")
    check_size(len(data := source.read(MAX_BYTES + 1)))
    return data


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise TableError(f"El archivo, sin comprimir, pasa del límite de {MAX_BYTES / 1e6:.0f} MB.")


def not_a_table(kind: str) -> TableError:
    return TableError(f"El archivo es {kind}. Guarda la tabla como CSV o como .xlsx.")


def tidy(text: str) -> str:
    """El texto sin espacios de más ni caracteres invisibles."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return SPACES.sub(" ", INVISIBLE.sub("", unicodedata.normalize("NFC", text).replace("\r\n", "\n"))).strip()


def collect(records: Iterable[tuple[int, list[Cell]]]) -> Rows:
    """Las filas no vacías. Una celda vacía es ``""``."""
    rows, width = {}, 0
    for number, cells in records:
        if cells.count("") < len(cells):
            rows[number], width = cells, max(width, len(cells))
        if width * len(rows) > MAX_CELLS:
            raise TableError(f"La tabla pasa del límite de {MAX_CELLS // 10**6} millones de celdas, con las vacías.")
    return rows


def text_rows(data: bytes, originals: Originals | None) -> Rows:
    def tidied(number: int, record: list[str]) -> tuple[int, list[Cell]]:
        cells: list[Cell] = list(map(tidy, record))
        if originals is not None and cells != record:
            originals.update({(number, place): text for place, text in enumerate(record) if text != cells[place]})
        return number, cells

    for signature, kind in SIGNATURES.items():
        if re.match(rb"[\xef\xbb\xbf\xfe\xff\s]*(?:%b)" % signature, data[:200].replace(b"\0", b"")):
            raise not_a_table(kind)
    # chardet espera prosa, y con la tabla entera lee «Bogot·»: recibe sus palabras y unas que delatan el idioma.
    words = b" ".join([*dict.fromkeys(WORD.findall(data)), b"de la los que en el y para con"])
    encoding = chardet.detect(words, include_encodings=ENCODINGS, max_bytes=len(words))["encoding"]
    try:
        text = data.decode(encoding or "ascii")
    except UnicodeError:
        raise not_a_table("binario, o un texto dañado") from None
    sample = text[:100_000]
    if sample.count("\0") > len(sample) / 4 or len(re.findall("[\x01-\x08\x0e-\x19]", sample)) > len(sample) / 50:
        raise not_a_table("binario: no es un xlsx ni un texto")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(sample), skipinitialspace=True, strict=True)
    try:
        return collect(tidied(*line) for line in enumerate(reader, start=1))
    except csv.Error:
        problem = "hay unas comillas mal cerradas o una celda demasiado larga"
        raise TableError(f"En la línea {reader.line_num}, o antes, {problem}.") from None


def _separator(text: str) -> str:
    """El que parte más líneas seguidas. A ``csv.Sniffer`` lo engañan los títulos y las comas decimales."""
    lines = [line for line in re.sub('"[^"]*"', "x", text).splitlines() if line.strip()]
    lines = [line.replace(", ", " ") if ";" in line or "\t" in line else line for line in lines]  # comas de prosa

    def longest_run(separator: str) -> int:
        if all(re.fullmatch(r"\W*\d[\d.]*,\d+[ %€]*", line) for line in lines if separator in line):  # coma decimal
            return 0
        return max(sum(run) for _, run in groupby(separator in line for line in lines))

    return max("\t;,|", key=longest_run)
