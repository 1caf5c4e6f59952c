"""Lee la tabla de un usuario tal como la guardó."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from rbmlib.datasets.errors import TableError, quoted
from rbmlib.estimator.storage import Source
from rbmlib.estimator.validation import check_choice, check_count
from rbmlib.tables.reading.cells import read_rows
from rbmlib.tables.reading.column_types import NumericColumn, as_text, blank_missing
from rbmlib.tables.reading.layout import check_no_footer, find_table


def read_table(
    source: Source,
    *,
    decimal: str | Mapping[str, str] | None = None,
    missing: Collection[str] | Mapping[str, Collection[str]] = (),
    text_columns: Collection[str] = (),
    header_row: int | None = None,
    skip_rows: Collection[int] = (),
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
    missing
        Más textos que significan que falta el dato. Un diccionario los da por columna.
    text_columns
        Columnas que se leen al pie de la letra: en ellas solo falta la celda vacía.
    header_row
        La fila con los nombres de las columnas.
    skip_rows
        Filas que se omiten.
    sheet
        El nombre de la hoja de un xlsx.

    Ejemplos
    --------
    >>> from io import BytesIO
    >>> text = "Cartera\\n\\naño;saldo;tasa\\n"
    >>> text += "2024;$ 3.772.000;12,5 %\\n2025;$ 980.000;n/d"
    >>> read_table(BytesIO(text.encode("cp1252")))
        año    saldo   tasa
    0  2024  3772000  0.125
    1  2025   980000    NaN
    """
    if header_row is not None:
        check_count("header_row", header_row)
    skipped, literal = set(_several(skip_rows)), _several(text_columns)
    for number in skipped:
        check_count("Cada fila de skip_rows", number)
    for mark in decimal.values() if isinstance(decimal, Mapping) else [decimal]:
        check_choice("decimal", mark, (",", ".", None))

    rows, is_text = read_rows(source, sheet)
    cells = find_table({n: row for n, row in rows.items() if n not in skipped}, header_row, ragged_is_error=is_text)
    marks, words = _by_column(decimal, cells), _by_column(missing, cells)
    for name in [*literal, *marks, *words]:
        if name not in cells.columns:
            raise TableError(f"El archivo no tiene la columna {quoted(name)}.")
    check_no_footer(cells, literal)

    for name, raw in cells.items():
        cells[name] = raw.mask(raw == "") if name in literal else blank_missing(raw, _markers(words.get(name, ())))
    columns = cells.dropna(how="all")  # una fila de guiones también está vacía
    if columns.empty:
        raise TableError("No hay datos bajo el encabezado: faltan todos los valores.")
    numeric = {name: NumericColumn.recognize(column) for name, column in columns.items() if name not in literal}
    in_use = {mark for column in numeric.values() if column and (mark := column.own_mark())}
    table = {
        name: numbers.values(marks.get(name), in_use) if (numbers := numeric.get(name)) else as_text(column)
        for name, column in columns.items()
    }
    return pd.DataFrame(table).reset_index(drop=True)


def _several(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | Integral) else list(values)


def _by_column(option: Any, cells: pd.DataFrame) -> Mapping[str, Any]:
    return option if isinstance(option, Mapping) else dict.fromkeys(cells.columns, option)


def _markers(values: Any) -> list[Any]:
    """Un código como −99 es texto en un CSV y número en un xlsx: vale de las dos formas."""
    texts = [str(value) for value in _several(values)]
    return [*texts, *pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").dropna()]
