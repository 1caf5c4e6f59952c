"""Dónde está la tabla entre las filas de un archivo: su encabezado y sus columnas."""

import re

import pandas as pd

from rbmlib.datasets.errors import Fixes, TableError, quoted
from rbmlib.tables.kinds import DATE_TEXT
from rbmlib.tables.reading.file_rows import Cell
from rbmlib.tables.reading.spanish_numbers import parse_number


def find_table(grid: pd.DataFrame, header_row: int | None, lengths: pd.Series) -> tuple[pd.DataFrame, list[int]]:
    """Las celdas bajo el encabezado, y la posición de cada columna. ``lengths`` cuenta las celdas de cada fila."""
    if grid.empty:
        raise TableError("El archivo está vacío.")
    header_row = header_row or _find_header(grid)
    if header_row not in grid.index:
        raise TableError(f"La fila {header_row} no puede ser el encabezado: está vacía o no existe.")
    header, body = grid.loc[header_row], grid.loc[header_row + 1 :]
    if body.empty:
        raise TableError(f"No hay datos bajo el encabezado, que está en la fila {header_row}.")
    needed = header.index[header != ""][-1] + 1
    if short := body.index[lengths[body.index] < needed].tolist():
        raise TableError(
            f"La fila {short[0]}, que empieza por {quoted(body.loc[short[0]].iloc[0])}, tiene {lengths[short[0]]} "
            f"de las {needed} celdas del encabezado. Puede ser una nota o estar cortada.",
            {f"omitir las filas incompletas ({len(short)})": {"skip_rows": short}} if len(short) <= 20 else None,
        )
    names = _column_names(header, body)
    return body[list(names)].rename(columns=names), list(names)


def header_fix(cells: pd.DataFrame) -> Fixes:
    """La opción de tomar la primera fila como encabezado, si sirve."""
    names = cells.loc[:, (cells != "").any()].iloc[0]
    fit = names.is_unique and all(names) and not any(map(_is_data, names))
    return {f"usar la fila {names.name} como encabezado": {"header_row": int(cells.index[0])}} if fit else {}


def _is_data(cell: Cell) -> bool:
    return bool(parse_number(cell) or re.fullmatch(DATE_TEXT, str(cell)))


def _find_header(grid: pd.DataFrame) -> int:
    """La primera fila que llena más de la mitad de lo que suelen llenar las demás; lo anterior es un título."""
    filled = (grid != "").sum(axis=1)
    usual = filled.quantile(0.75, "higher")
    wide = grid.index[filled > usual / 2].tolist()
    for cell in filter(_is_data, grid.loc[wide[0]]):
        later = [number for number in wide[:10] if not any(map(_is_data, grid.loc[number]))]
        fixes = {f"usar la fila {number} como encabezado": {"header_row": number} for number in wide[:1] + later[:1]}
        raise TableError(
            f"La fila {wide[0]} no parece un encabezado, porque contiene {quoted(cell)}. "
            "Si faltan los nombres de las columnas, añádelos en el archivo.",
            fixes,
        )
    return wide[0]


def _column_names(header: pd.Series, body: pd.DataFrame) -> dict[int, str]:
    """El nombre de cada columna no vacía. La primera puede no tenerlo, como en los archivos de pandas y de R."""
    names: dict[int, str] = {}
    for place, cell in header.items():
        name = " ".join(str(cell).split())
        if name in names.values():
            problem = f"El nombre de columna {quoted(name)} está repetido en la fila {header.name}. Cambia uno."
            raise TableError(problem, header_fix(body), column=name)
        if name:
            names[place] = name
        elif used := body.index[body[place] != ""].tolist():
            if names:
                raise TableError(
                    f"La fila {used[0]} tiene {quoted(body.at[used[0], place])} en la columna {place + 1}, que no "
                    f"tiene nombre en la fila {header.name}. Ponle uno, o mira si sobra un separador.",
                    {"omitir esa fila": {"skip_rows": used}} if len(used) == 1 else header_fix(body),
                )
            names[place] = "(sin nombre)"
    return names
