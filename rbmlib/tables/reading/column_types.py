"""De las celdas de una columna a números o a texto. Ante la duda, un error."""

import re
from collections.abc import Iterable
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from rbmlib.datasets.errors import Fixes, TableError, quoted
from rbmlib.tables.reading.spanish_numbers import known_number, parse_number
from rbmlib.tables.values import LOGICAL_TEXT

NULLS = {"NA", "NaN", "nan", "<NA>", "NULL", "null", "#N/A", "#N/D"}  # los escribe un programa
MISSING = re.compile(  # solo entre números
    r"(?i)\?|\.+|nan|null|<na>|#?n[/.]? ?[ade]\.?|s[/.] ?[di]\.?|ns/n[cr]|sin (datos?|informaci[oó]n)"
    r"|no (disponible|aplica)|\(?(vac[ií]o|en blanco)\)?"
)
WRITTEN_WHOLE = re.compile(r"(?i)0+\d{1,15}|true|false|verdadero|falso")  # son números si se sabe que la columna lo es
EVERYWHERE: Fixes = {
    "tomar la coma como decimal en toda columna ambigua": {"decimal": ","},
    "tomar el punto como decimal en toda columna ambigua": {"decimal": "."},
}
# Un «0.512» entre comas: el archivo usa el punto y tres decimales fijos, como con «%.3f».
THREE_DECIMALS = re.compile(rb"(?m)^-?0\.\d{3},|,-?0\.\d{3}(?:,|\r?$)")


class Reading(NamedTuple):
    """Los valores de una columna, que solo valen si no hay dudas, y el ``Number`` de cada celda que lo es."""

    values: list | np.ndarray
    numbers: dict = {}
    doubts: Iterable[TableError] = ()


def read_text(cells: pd.Series, missing: set) -> Reading:
    """La columna como texto, en la que faltan las celdas vacías y las de ``missing``."""
    return Reading([np.nan if cell == "" or cell in missing else str(cell) for cell in cells.values])


def read_column(cells: pd.Series, numeric: bool, decimal: str | None, missing: set, zeros: set) -> Reading:
    """La columna como números o como texto. Con ``numeric``, siempre como números."""
    parsed, others = {}, []
    for cell in cells.unique():
        if cell == "" or cell in missing:
            continue
        if cell in zeros:
            parsed[cell] = known_number(0, cell)
        elif numeric and WRITTEN_WHOLE.fullmatch(str(cell)):
            parsed[cell] = known_number(int(LOGICAL_TEXT.get(cell.lower(), cell)), cell)
        elif by_mark := parse_number(cell):
            parsed[cell] = by_mark
        else:
            others.append(cell)
    strays = [cell for cell in others if not MISSING.fullmatch(cell)]
    words = {cell for cell in strays if cell.strip("-–—")}  # un guion es un cero o un faltante
    if not numeric and _are_codes(parsed, words):
        return read_text(cells, missing.union(others) - words)
    if not numeric and (_words_win(cells, parsed, words) if parsed else not NULLS.issuperset(others)):
        return read_text(cells, missing | _nulls_among(words))

    votes = [mark for by_mark in parsed.values() if len(by_mark) == 1 for mark in by_mark]
    mark = mode(votes or [decimal or ","])
    numbers = {cell: by_mark[mark] for cell, by_mark in parsed.items() if mark in by_mark}
    odd = {
        "es numérica, pero {} no es un número": strays,
        "mezcla la coma y el punto decimales: {} no va como las demás": [
            cell for cell in parsed if cell not in numbers
        ],
        "mezcla unidades: {} no va como las demás": _other_units(numbers),
    }
    doubts = [_odd_cells(cells, odd[problem][:20], problem) for problem in odd if odd[problem]]
    if not votes and not decimal:
        ambiguous = [cell for cell, by_mark in parsed.items() if by_mark[","].value != by_mark["."].value]
        doubts += [_ambiguity(cells, cell) for cell in ambiguous[:1]]
    values = np.array([number.value if number else np.nan for number in map(numbers.get, cells.values)], float)
    whole = (values % 1 == 0) & (abs(values) < 2**53)
    return Reading(values.astype("int64") if whole.all() else values, numbers, doubts)


def has_three_decimals(cells: pd.Series) -> bool:
    """Si son números sin unidad, con tres cifras tras el punto, que no suelen acabar en cero como los importes."""
    written = [cell for cell in set(cells) - NULLS if cell and not MISSING.fullmatch(cell)]
    plain = all(re.fullmatch(r"-?\d+\.\d{3}", cell) for cell in written)
    return plain and sum(cell.endswith("0") for cell in written) < len(written) / 2


def is_ambiguity(doubt: TableError) -> bool:
    """Si la duda es solo la marca decimal."""
    return EVERYWHERE.keys() <= doubt.fixes.keys()


def _are_codes(numbers: dict, words: set[str]) -> bool:
    """Si como números perderían cifras: códigos de un mismo largo (08001, 28001), o apartados (1.1, 1.10)."""
    texts = {*map(str, numbers), *words}
    if words and all(map(str.isdigit, texts)):
        return len(set(map(len, texts))) == 1
    items = all(re.fullmatch(r"\d+(\.[1-9]?\d)*", text) for text in texts)
    return items and any(f"{text}0" in texts and re.search(r"\.[1-4]$", text) for text in texts)


def _words_win(cells: pd.Series, numbers: dict, words: set[str]) -> bool:
    """Si las palabras ganan a los números, en variedad y en celdas."""
    return len(words) >= len(numbers) and cells.isin(words).sum() > cells.isin(numbers).sum()


def _nulls_among(words: set[str]) -> set[str]:
    """Los faltantes de una columna de texto. Entre otras siglas, «NA» es Navarra o Namibia."""
    initials = [word for word in words - {"SI", "SÍ", "NO"} if len(word) == 2 and word.isupper()]
    return NULLS - {"NA"} if len(initials) > 1 else NULLS


def _other_units(numbers: dict) -> list:
    """Las celdas con una unidad inusual. Un cero vale en cualquiera; la moneda puede omitirse, y el «%» no."""
    has_rates = any(number.unit == "%" for number in numbers.values())
    units = {cell: number.unit for cell, number in numbers.items() if number.value and (number.unit or has_rates)}
    usual = mode(units.values() or [""])
    return [cell for cell in units if units[cell] != usual]


def _odd_cells(cells: pd.Series, odd: list, problem: str) -> TableError:
    name = cells.name
    row, *other_rows = cells.index[cells.isin(odd)].tolist()
    listed = ", ".join(map(quoted, odd))
    fixes: Fixes = {
        f"tratar como faltante {listed}": {"missing": {name: odd}},
        "leer la columna como texto": {"text_columns": [name]},
        f"tratar como cero {listed}": {"zeros": {name: odd}},
    }
    if not other_rows:  # como una fila de unidades
        fixes[f"omitir la fila {row}"] = {"skip_rows": [row]}
    place = f"{quoted(odd[0])} (fila {row})"
    return TableError(f"La columna {quoted(name)} {problem.format(place)}.", fixes, column=name)


def _ambiguity(cells: pd.Series, cell: str) -> TableError:
    name, row = cells.name, (cells == cell).idxmax()
    here = {f"leer {number.value:.12g}": {"decimal": {name: mark}} for mark, number in parse_number(cell).items()}
    problem = f"En la columna {quoted(name)}, {quoted(cell)} (fila {row}) es ambiguo: puede tener miles o decimales."
    return TableError(problem, here | EVERYWHERE, column=name)
