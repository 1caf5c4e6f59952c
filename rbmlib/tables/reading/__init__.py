"""Lee la tabla de un usuario tal como la guardó."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from rbmlib.datasets.errors import TableError, quoted
from rbmlib.estimator.storage import Source
from rbmlib.estimator.validation import check_choice, check_count
from rbmlib.tables.reading.cells import read_bytes, text_rows
from rbmlib.tables.reading.column_types import THREE_DECIMALS, Column, has_three_decimals
from rbmlib.tables.reading.layout import find_table
from rbmlib.tables.reading.totals import check_no_totals


def read_table(
    source: Source,
    *,
    decimal: str | Mapping[str, str] | None = None,
    missing: Collection[str] | Mapping[str, Collection[str]] = (),
    zeros: Collection[str] | Mapping[str, Collection[str]] = (),
    text_columns: Collection[str] = (),
    header_row: int | None = None,
    skip_rows: Collection[int] = (),
    keep_rows: Collection[int] = (),
    sheet: str | None = None,
) -> pd.DataFrame:
    """Lee un CSV, un TSV o un xlsx de hasta 200 MB. Cada columna queda como números o como texto.

    Si el archivo admite dos lecturas, lanza un ``TableError`` (un ``ValueError``) que nombra la columna, la fila
    y el argumento que lo resuelve. Las filas se cuentan desde 1, como en una hoja de cálculo.

    Parámetros
    ----------
    source
        Una ruta, o un archivo abierto en modo binario.
    decimal
        ``","`` o ``"."``: la marca decimal de las columnas ambiguas. Un diccionario la da por columna.
    missing, zeros
        Textos que significan que falta el dato, y que vale cero. Un diccionario los da por columna.
    text_columns
        Columnas que se leen al pie de la letra: en ellas solo falta la celda vacía.
    header_row, sheet
        La fila con los nombres de las columnas, y el nombre de la hoja de un xlsx.
    skip_rows, keep_rows
        Filas que se omiten, y filas que son datos aunque parezcan totales.
    """
    skipped, kept, literal = set(_several(skip_rows)), set(_several(keep_rows)), _several(text_columns)
    for number in [*skipped, *kept, 1 if header_row is None else header_row]:
        check_count("Un número de fila (header_row, skip_rows, keep_rows)", number)
    for mark in decimal.values() if isinstance(decimal, Mapping) else [decimal]:
        check_choice("decimal", mark, (",", ".", None))

    if packed := (data := read_bytes(source)).startswith(b"PK\x03\x04"):
        from rbmlib.tables.reading.workbook import workbook_rows  # openpyxl tarda en importarse
    rows = workbook_rows(data, sheet) if packed else text_rows(data)
    cells = find_table({n: row for n, row in rows.items() if n not in skipped}, header_row, ragged_is_error=not packed)
    if decimal is None and not packed and THREE_DECIMALS.search(data):
        decimal = {name: "." for name, raw in cells.items() if has_three_decimals(raw)}
    options: list[Any] = [decimal, missing, zeros]
    marks, gaps, noughts = (given if isinstance(given, Mapping) else dict.fromkeys(cells, given) for given in options)
    for name in [*literal, *marks, *gaps, *noughts]:
        if name not in cells.columns:
            raise TableError(f"El archivo no tiene la columna {quoted(name)}.")
    columns = {
        name: Column(raw, name in literal, marks.get(name), _markers(gaps.get(name)), _markers(noughts.get(name)))
        for name, raw in cells.items()
    }
    table = pd.DataFrame({name: column.values for name, column in columns.items()})
    check_no_totals(cells, table, {word for column in columns.values() for word in column.words}, kept)
    for column in sorted((c for c in columns.values() if not c.is_text), key=lambda c: not c.strays):
        column.check(cells)
    if table.isna().all(axis=None):
        raise TableError("No hay datos bajo el encabezado: faltan todos los valores.")
    return table


def _several(values: Any) -> list[Any]:
    return [] if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


def _markers(values: Any) -> list[Any]:
    """Un código como −99 es texto en un CSV y número en un xlsx: vale de las dos formas."""
    texts = [str(value) for value in _several(values)]
    return [*texts, *pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").dropna()]
