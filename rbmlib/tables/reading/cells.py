"""De los bytes de un CSV o de un xlsx a filas de celdas, numeradas como en una hoja de cálculo."""

import csv
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from datetime import datetime, time
from itertools import groupby
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from rbmlib.datasets.errors import TableError, quoted
from rbmlib.estimator.storage import MAX_BYTES, Source

MAX_CELLS = 50_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;,|"
SAMPLE_CHARACTERS = 100_000
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\ufeff]")
SPACES = re.compile(r"[^\S\n]+")
QUOTED = re.compile('"[^"]*"')
DECIMAL_COMMA = re.compile(r"\W*\d[\d.]*,\d+[ %€]*")
UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
MERGED = re.compile(rb'<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')

Cell = str | float
Rows = dict[int, list[Cell]]


def read_rows(source: Source, sheet: str | None) -> tuple[Rows, bool]:
    """Las filas no vacías, por su número, y si vienen de un archivo de texto. Una celda vacía es ``""``."""
    data = _read_bytes(source)
    if data.startswith(OLD_EXCEL):
        raise TableError("El archivo es un .xls antiguo o tiene contraseña. Guárdalo como .xlsx, sin contraseña.")
    if data.startswith(b"PK\x03\x04"):
        return _workbook_rows(data, sheet), False
    return _text_rows(data), True


def tidy(value: Any) -> Cell:
    """Un número, o un texto sin espacios de más. Fechas y valores lógicos quedan como en un CSV."""
    if isinstance(value, str):
        if value.isascii() and value.isprintable() and " " not in value:
            return value
        return SPACES.sub(" ", INVISIBLE.sub("", unicodedata.normalize("NFC", value).replace("\r\n", "\n"))).strip()
    if isinstance(value, bool):
        return "VERDADERO" if value else "FALSO"
    if isinstance(value, int | float):
        return value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_file():
            raise FileNotFoundError(f"No existe el archivo «{source}».")
        _check_size(Path(source).stat().st_size)
        with Path(source).open("rb") as file:
            return _read_bytes(file)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise TypeError("read_table necesita una ruta o un archivo abierto en modo binario ('rb').")
    data = source.read(MAX_BYTES + 1)
    _check_size(len(data))
    return data


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise TableError(f"El archivo, sin comprimir, pasa del límite de {MAX_BYTES / 1e6:.0f} MB.")


def _collect(records: Iterable[Iterable[Any]]) -> Rows:
    rows, width = {}, 0
    for number, record in enumerate(records, start=1):
        cells = [tidy(value) for value in record]
        if cells.count("") < len(cells):
            rows[number] = cells
        width = max(width, len(cells))
        if width * number > MAX_CELLS:
            raise TableError(f"La tabla pasa del límite de {MAX_CELLS // 10**6} millones de celdas, con las vacías.")
    return rows


def _text_rows(data: bytes) -> Rows:
    # Con chunk_size=0 solo cuenta que los bytes sean válidos: a una tabla llena de signos no le ve aspecto de texto.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None or (text := str(match)).count("\0") > len(text) / 4:
        raise TableError("El archivo no es un xlsx ni un texto en UTF-8, UTF-16 o Windows. Guárdalo como «CSV UTF-8».")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), skipinitialspace=True, strict=True)
    try:
        return _collect(reader)
    except csv.Error:
        raise TableError(
            f"En la línea {reader.line_num}, o antes, hay unas comillas mal cerradas o una celda demasiado larga."
        ) from None


def _separator(text: str) -> str:
    """El que parte más líneas seguidas. ``csv.Sniffer`` no sirve: lo engañan los títulos y las comas decimales."""
    lines = [line for line in QUOTED.sub("x", text[:SAMPLE_CHARACTERS]).splitlines() if line.strip()]
    lines = [line.replace(", ", " ") if ";" in line or "\t" in line else line for line in lines]  # comas de prosa

    def longest_run(separator: str) -> int:
        if all(DECIMAL_COMMA.fullmatch(line) for line in lines if separator in line):
            return 0
        return max(sum(run) for _, run in groupby(separator in line for line in lines))

    return max(SEPARATORS, key=longest_run)


def _workbook_rows(data: bytes, sheet: str | None) -> Rows:
    import openpyxl  # tarda en importarse, y casi nunca hace falta

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return _sheet_rows(_choose_sheet(book.worksheets, sheet))
    except TableError:
        raise
    except Exception as error:  # openpyxl no tiene una excepción propia para un libro dañado
        raise TableError("El archivo no es un libro .xlsx, o está dañado. Guárdalo de nuevo como .xlsx.") from error


def _choose_sheet(sheets: list[Any], name: str | None) -> Any:
    if name is None:
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        sizes = [_table_likeness(sheet) for sheet in sheets]
        sheets = [sheet for sheet, size in zip(sheets, sizes, strict=True) if size == max(sizes)]
        if len(sheets) == 1 or max(sizes) == 0:
            return sheets[0]
    for sheet in sheets:
        if sheet.title == name:
            return sheet
    problem = "El libro tiene varias hojas con datos." if name is None else f"El libro no tiene la hoja {quoted(name)}."
    raise TableError(problem, {f"leer la hoja {quoted(sheet.title)}": {"sheet": sheet.title} for sheet in sheets})


def _table_likeness(sheet: Any) -> int:
    """2 si la hoja empieza con una tabla de varias columnas, 1 si solo tiene notas o una columna, 0 si está vacía."""
    sheet.reset_dimensions()
    rows = _collect(sheet.iter_rows(max_row=200, values_only=True)).values()
    return 2 if sum(len(row) - row.count("") > 1 for row in rows) > 1 else int(bool(rows))


def _sheet_rows(sheet: Any) -> Rows:
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as file:  # en modo de lectura, openpyxl calla las dos cosas que se buscan aquí
        xml = file.read()
    if formula := UNCALCULATED.search(xml):
        raise TableError(f"La fórmula de la celda {formula[1].decode()} no está calculada. Abre el libro y guárdalo.")
    sheet.reset_dimensions()  # hay programas que las anotan mal, y se perderían filas
    rows = _collect(sheet.iter_rows(values_only=True))
    end = max(rows, default=0)
    for letters, top, bottom in MERGED.findall(xml):  # una celda combinada vale en todas sus filas
        place = column_index_from_string(letters.decode()) - 1
        for value in rows.get(int(top), [])[place : place + 1]:
            for row in filter(None, map(rows.get, range(int(top) + 1, min(int(bottom), end) + 1))):
                row.extend([""] * (place + 1 - len(row)))
                row[place] = value
    return rows
