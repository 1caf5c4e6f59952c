"""Lee la tabla de un usuario tal como la guardó."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from rbmlib.arguments import check_choice, check_count
from rbmlib.datasets.errors import TableError, quoted
from rbmlib.tables.files import Source
from rbmlib.tables.reading.cells import Formatted, Originals, read_bytes, text_rows
from rbmlib.tables.reading.column_types import NULLS, THREE_DECIMALS, Column, has_three_decimals
from rbmlib.tables.reading.layout import find_table
from rbmlib.tables.reading.totals import check_no_totals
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
    skipped, kept = set(_several(skip_rows)), set(_several(keep_rows))
    for number in [*skipped, *kept, 1 if header_row is None else header_row]:
        check_count("Un número de fila (header_row, skip_rows, keep_rows)", number)
    for mark in decimal.values() if isinstance(decimal, Mapping) else [decimal]:
        check_choice("decimal", mark, (",", ".", None))

    if packed := (data := read_bytes(source)).startswith(b"PK\x03\x04"):
        from rbmlib.tables.reading.workbook import workbook_rows  # openpyxl tarda en importarse
    originals: Originals | None = {} if return_cells else None
    rows = workbook_rows(data, sheet, originals) if packed else text_rows(data, originals)
    rows = {number: row for number, row in rows.items() if number not in skipped}
    cells, places = find_table(rows, header_row, ragged_is_error=not packed)
    known = {str(column.name): column for column in (schema.columns if schema else ()) if str(column.name) in cells}
    literal = _several(text_columns) + [name for name in known if not known[name].numeric]
    numeric = _several(number_columns) + [name for name in known if known[name].numeric]
    if decimal is None and not packed and THREE_DECIMALS.search(data):
        decimal = {name: "." for name, raw in cells.items() if has_three_decimals(raw)}
    options: list[Any] = [decimal, missing, zeros]
    marks, gaps, noughts = (given if isinstance(given, Mapping) else dict.fromkeys(cells, given) for given in options)
    for name in [*literal, *numeric, *marks, *gaps, *noughts]:
        if name not in cells.columns:
            raise TableError(f"El archivo no tiene la columna {quoted(name)}.")
    columns = {
        name: Column(
            raw,
            name in literal,
            name in numeric,
            marks.get(name),
            _markers(gaps.get(name)),
            _markers(noughts.get(name)),
        )
        for name, raw in cells.items()
    }
    table = pd.DataFrame({name: column.values for name, column in columns.items()})
    for name in known.keys() & literal:  # «NULL» es un faltante, salvo que el modelo lo conozca como categoría
        table[name] = table[name].mask(table[name].isin(NULLS.difference(known[name].levels or ())))
    check_no_totals(cells, table, {word for column in columns.values() for word in column.words}, kept)
    for column in sorted((c for c in columns.values() if not c.is_text), key=lambda c: not c.strays):
        column.check(cells)
    if table.isna().all(axis=None):
        raise TableError("No hay datos bajo el encabezado: faltan todos los valores.")
    if originals is None:
        return table
    for place, (name, column) in zip(places, columns.items(), strict=True):
        numbers = {} if packed else column.written_numbers()
        own = [numbers.get(cell, originals.get((row, place), cell)) for row, cell in column.cells.items()]
        cells[name] = pd.Series(own, cells.index, dtype=object)
    return table, cells


def _several(values: Any) -> list[Any]:
    return [] if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


def _markers(values: Any) -> list[Any]:
    """Un código como −99 es texto en un CSV y número en un xlsx: vale de las dos formas."""
    texts = [str(value) for value in _several(values)]
    return [*texts, *pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").dropna()]
