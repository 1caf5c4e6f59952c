"""Lee la tabla de un usuario tal como la guardó."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.arguments import check_choice, check_count
from rbmlib.datasets.errors import TableError, quoted
from rbmlib.tables.files import Source, read_source
from rbmlib.tables.reading.column_types import (
    NULLS,
    THREE_DECIMALS,
    has_three_decimals,
    is_ambiguity,
    read_column,
    read_text,
)
from rbmlib.tables.reading.file_rows import Formatted, check_size, text_rows, tidy
from rbmlib.tables.reading.layout import find_table
from rbmlib.tables.reading.totals import check_no_totals
from rbmlib.tables.reading.workbook import workbook_rows
from rbmlib.tables.schema import Schema

__all__ = ["Formatted", "read_table"]


def read_table(
    source: Source,
    *,
    decimal: str | Mapping[str, str] | None = None,
    missing: Collection[str] | Mapping[str, Collection[str]] = (),
    zeros: Collection[str] | Mapping[str, Collection[str]] = (),
    text_columns: Collection[str] = (),
    number_columns: Collection[str] = (),
    schema: Schema | None = None,
    header_row: int | None = None,
    skip_rows: Collection[int] = (),
    keep_rows: Collection[int] = (),
    sheet: str | None = None,
    return_cells: bool = False,
) -> Any:
    """Lee un CSV, un TSV o un xlsx de hasta 200 MB. Da un DataFrame, con cada columna como números o como texto.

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
    text_columns, number_columns
        Columnas que se leen al pie de la letra, en las que solo falta la celda vacía, y columnas que se leen como
        números aunque parezcan códigos o texto.
    schema
        El ``schema_`` de un modelo: sus columnas se leen con el tipo que él conoce, aunque haya una sola fila.
    header_row, sheet
        La fila con los nombres de las columnas, y el nombre de la hoja de un xlsx.
    skip_rows, keep_rows
        Filas que se omiten, y filas que son datos aunque parezcan totales.
    return_cells
        Si se devuelve además un DataFrame con las celdas como estaban en el archivo, para copiarlas a otra hoja de
        cálculo. Su índice es el número de fila. Una celda con formato es un ``Formatted``.
    """
    skipped, kept = _several(skip_rows), _several(keep_rows)
    for number in [*skipped, *kept, 1 if header_row is None else header_row]:
        check_count("Un número de fila (header_row, skip_rows, keep_rows)", number)
    for mark in decimal.values() if isinstance(decimal, Mapping) else [decimal]:
        check_choice("decimal", mark, (",", ".", None))

    # Del archivo a las celdas bajo el encabezado.
    data = read_source(source)
    check_size(len(data))
    is_text_file = not data.startswith(b"PK\x03\x04")
    rows = text_rows(data) if is_text_file else workbook_rows(data, sheet)
    for number in skipped:
        rows.pop(number, None)
    originals = find_table(rows, header_row)
    cells = pd.DataFrame(np.frompyfunc(tidy, 1, 1)(originals.values), originals.index, originals.columns, dtype=object)

    # Lo que se sabe de cada columna.
    if decimal is None and is_text_file and THREE_DECIMALS.search(data):
        decimal = {name: "." for name in cells if has_three_decimals(cells[name])}
    marks = _by_column(decimal, cells)
    gaps = _by_column(missing, cells)
    noughts = _by_column(zeros, cells)
    literal, numeric = _several(text_columns), _several(number_columns)
    for name in [*literal, *numeric, *marks, *gaps, *noughts]:
        if name not in cells:
            raise TableError(f"El archivo no tiene la columna {quoted(name)}.", column=name)
    known = {str(column.name): column for column in schema.columns} if schema else {}

    # De las celdas a los valores.
    readings = {}
    for name, column in cells.items():
        if name in known and not known[name].numeric:  # «NULL» falta, salvo que el modelo lo tenga por categoría
            readings[name] = read_text(column, NULLS.difference(known[name].levels or ()))
        elif name in literal:
            readings[name] = read_text(column, set())
        else:
            is_numeric = name in numeric or name in known
            readings[name] = read_column(
                column, is_numeric, marks.get(name), _markers(gaps.get(name)), _markers(noughts.get(name))
            )
    table = pd.DataFrame({name: readings[name].values for name in cells})
    check_no_totals(cells, table, kept)  # antes que las dudas, porque un total causa muchas
    if doubts := [doubt for reading in readings.values() for doubt in reading.doubts]:
        raise min(doubts, key=is_ambiguity)  # la marca decimal se pregunta al final
    if table.isna().values.all():
        raise TableError("No hay datos bajo el encabezado: faltan todos los valores.")
    if not return_cells:
        return table

    for name in cells if is_text_file else ():  # un xlsx ya trae sus formatos
        numbers = map(readings[name].numbers.get, cells[name].values)
        written = [
            number.written if number else cell for number, cell in zip(numbers, originals[name].values, strict=True)
        ]
        originals[name] = pd.Series(written, cells.index, dtype=object)
    return table, originals


def _by_column(option: Any, cells: pd.DataFrame) -> Mapping:
    return option if isinstance(option, Mapping) else dict.fromkeys(cells, option)


def _several(values: Any) -> list[Any]:
    return [] if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


def _markers(values: Any) -> set:
    """Un código como −99 es texto en un CSV y número en un xlsx: vale de las dos formas."""
    texts = [str(value) for value in _several(values)]
    return {*texts, *pd.to_numeric(texts, errors="coerce")}
