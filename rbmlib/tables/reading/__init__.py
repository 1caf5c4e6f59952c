"""Lee la tabla de un usuario tal como la guardó."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from rbmlib.arguments import check_choice, check_count
from rbmlib.datasets.errors import TableError, quoted
from rbmlib.tables.files import Source, read_source
from rbmlib.tables.reading.column_types import NULLS, THREE_DECIMALS, has_three_decimals, read_column, read_text
from rbmlib.tables.reading.file_rows import Formatted, check_size, text_rows, tidy_cells
from rbmlib.tables.reading.layout import find_table
from rbmlib.tables.reading.spanish_numbers import as_written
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
    originals = text_rows(data) if is_text_file else workbook_rows(data, sheet)
    grid = tidy_cells(originals.drop(skipped, errors="ignore"))
    cells, places = find_table(grid, header_row, originals.count(axis=1))

    # Lo que se sabe de cada columna.
    if decimal is None and is_text_file and THREE_DECIMALS.search(data):
        decimal = {name: "." for name in cells if has_three_decimals(cells[name])}
    marks = _by_column(decimal, cells)
    gaps = _by_column(missing, cells)
    noughts = _by_column(zeros, cells)
    literal, numeric = _known_types(cells, text_columns, number_columns, schema)
    for name in [*literal, *numeric, *marks, *gaps, *noughts]:
        if name not in cells:
            raise TableError(f"El archivo no tiene la columna {quoted(name)}.", column=name)

    # De las celdas a los valores.
    values, word_doubts, number_doubts = {}, {}, {}
    for name in cells:
        if name in literal:
            values[name] = read_text(cells[name], literal[name])
        else:
            values[name], word_doubts[name], number_doubts[name] = read_column(
                cells, name, name in numeric, marks.get(name), _markers(gaps.get(name)), _markers(noughts.get(name))
            )
    table = pd.DataFrame(values)
    check_no_totals(cells, table, kept)  # antes que las dudas, porque un total causa muchas
    _ask_first(word_doubts)
    _ask_first(number_doubts)
    if table.isna().all(axis=None):
        raise TableError("No hay datos bajo el encabezado: faltan todos los valores.")
    table = table.reset_index(drop=True)
    if not return_cells:
        return table

    written = originals.loc[cells.index, places].set_axis(cells.columns, axis=1)
    if is_text_file:
        for name in cells:
            formatted = map(as_written, written[name], cells[name], table[name])
            written[name] = pd.Series(formatted, cells.index, dtype=object)
    return table, written


def _known_types(cells: pd.DataFrame, text_columns: Any, number_columns: Any, schema: Schema | None) -> tuple:
    """Las columnas de texto, cada una con sus faltantes, y las de números."""
    literal: dict = dict.fromkeys(_several(text_columns), set())
    numeric = _several(number_columns)
    for column in schema.columns if schema else ():
        if (name := str(column.name)) not in cells:
            continue
        if column.numeric:
            numeric.append(name)
        else:  # «NULL» es un faltante, salvo que el modelo lo conozca como categoría
            literal[name] = NULLS.difference(column.levels or ())
    return literal, numeric


def _ask_first(doubts: dict) -> None:
    """Falla con la primera duda de las columnas, si tienen alguna."""
    for name in doubts:
        for problem, fixes in doubts[name]:
            raise TableError(problem, fixes, column=name)


def _by_column(option: Any, cells: pd.DataFrame) -> Mapping:
    return option if isinstance(option, Mapping) else dict.fromkeys(cells, option)


def _several(values: Any) -> list[Any]:
    return [] if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


def _markers(values: Any) -> list[Any]:
    """Un código como −99 es texto en un CSV y número en un xlsx: vale de las dos formas."""
    texts = [str(value) for value in _several(values)]
    return [*texts, *pd.to_numeric(texts, errors="coerce")]
