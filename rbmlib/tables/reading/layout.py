"""Dónde está la tabla entre las filas de un archivo: su encabezado, sus columnas y su final."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from rbmlib.datasets.errors import TableError, quoted
from rbmlib.tables.kinds import DATE_TEXT
from rbmlib.tables.reading.cells import Cell, Rows
from rbmlib.tables.reading.spanish_numbers import parse_number

FOOTER = re.compile(r"((sub|gran )?total(es)?|suma|promedio)\b|(fuente|notas?) ?:", re.IGNORECASE)
FOOTER_ROWS = 5


def find_table(rows: Rows, header_row: int | None, ragged_is_error: bool) -> pd.DataFrame:
    """Las celdas bajo el encabezado, con el número de fila del archivo como índice."""
    if not rows:
        raise TableError("El archivo está vacío.")
    if header_row is None:
        header_row = _find_header(rows)
    elif header_row not in rows:
        raise TableError(f"La fila {header_row} no puede ser el encabezado: está vacía o no existe.")
    header, body = rows[header_row], {number: row for number, row in rows.items() if number > header_row}
    if not body:
        raise TableError(f"No hay datos bajo el encabezado, que está en la fila {header_row}.")
    if ragged_is_error:
        _check_lengths(header, body)
    width = max(len(header), *map(len, body.values()))
    cells = pd.DataFrame([row + [""] * (width - len(row)) for row in body.values()], list(body), dtype=object)
    names = _column_names(header + [""] * (width - len(header)), header_row, cells)
    return cells[list(names)].set_axis(list(names.values()), axis=1)


def check_no_footer(cells: pd.DataFrame, literal: Collection[str]) -> None:
    """Falla si hay filas de totales o notas al pie, que pasarían por datos."""
    values, numbers, found = cells.to_numpy(), cells.index.tolist(), {}
    filled = values != ""
    for i, place in enumerate(filled.argmax(axis=1)):
        text, name = str(values[i, place]), cells.columns[place]
        closing = i >= len(values) - FOOTER_ROWS and FOOTER.match(text) and (values[:, place] == text).sum() == 1
        apart = 0 < i == len(values) - 1 and numbers[i] > numbers[i - 1] + 1 and filled[i].sum() == 1 < len(filled[i])
        note = apart and parse_number(text) is None and " " in text
        if name not in literal and (closing or note or text.lower().startswith("subtotal")):
            found[numbers[i]] = name, text
    for number, (name, text) in found.items():
        raise TableError(
            f"La fila {number} parece un total o una nota: dice {quoted(text)} en la columna {quoted(name)}.",
            {
                "omitir los totales y las notas": {"skip_rows": list(found)},
                "conservarla, con esa columna como texto": {"text_columns": [name]},
            },
        )


def _find_header(rows: Rows) -> int:
    """La primera fila que llena más de la mitad de lo que suelen llenar las demás; lo anterior es un título."""
    filled = {number: len(row) - row.count("") for number, row in rows.items()}
    usual = np.quantile(list(filled.values()), 0.75, method="higher")
    number = next(number for number, count in filled.items() if count > usual / 2)
    for cell in rows[number]:
        if not isinstance(cell, str) or parse_number(cell) or re.fullmatch(DATE_TEXT, cell):
            raise TableError(
                f"La fila {number} no parece un encabezado, porque contiene {quoted(cell)}. "
                "Si faltan los nombres de las columnas, añádelos en el archivo.",
                {"usarla como encabezado": {"header_row": number}, "omitir esa fila": {"skip_rows": [number]}},
            )
    return number


def _check_lengths(header: list[Cell], body: Rows) -> None:
    needed = max(place for place, cell in enumerate(header, start=1) if cell != "")
    if short := [number for number, row in body.items() if len(row) < needed]:
        raise TableError(
            f"La fila {short[0]}, que empieza por {quoted(body[short[0]][0])}, tiene {len(body[short[0]])} de las "
            f"{needed} celdas del encabezado. Puede ser una nota o estar cortada.",
            {f"omitir las filas incompletas ({len(short)})": {"skip_rows": short}} if len(short) <= 20 else None,
        )


def _column_names(header: list[Cell], header_row: int, cells: pd.DataFrame) -> dict[int, str]:
    """El nombre de cada columna no vacía. La primera puede no tenerlo, como en los archivos de pandas y de R."""
    names: dict[int, str] = {}
    for place, cell in enumerate(header):
        name, used = " ".join(str(cell).split()), cells.index[cells[place] != ""]
        if not name and used.empty:
            continue
        if not name and names:
            raise TableError(
                f"La fila {used[0]} tiene {quoted(cells.at[used[0], place])} en la columna {place + 1}, que no tiene "
                f"nombre en la fila {header_row}. Ponle uno, o mira si sobra un separador.",
                {"omitir esa fila": {"skip_rows": [int(used[0])]}}
                if len(used) == 1
                else {f"usar la fila {cells.index[0]} como encabezado": {"header_row": int(cells.index[0])}},
            )
        if name in names.values():
            raise TableError(
                f"El nombre de columna {quoted(name)} está repetido en la fila {header_row}. Cambia uno de los dos.",
                {f"usar la fila {cells.index[0]} como encabezado": {"header_row": int(cells.index[0])}},
            )
        names[place] = name or "(sin nombre)"
    return names
