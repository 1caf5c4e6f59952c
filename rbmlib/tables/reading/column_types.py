"""De las celdas de una columna a números o a texto. Ante la duda, un error."""

import re
from collections.abc import Iterable
from itertools import chain
from statistics import mode

import pandas as pd

from rbmlib.datasets.errors import Fixes, quoted
from rbmlib.tables.reading.file_rows import Cell
from rbmlib.tables.reading.layout import header_fix
from rbmlib.tables.reading.spanish_numbers import Number, parse_number
from rbmlib.tables.values import LOGICAL_TEXT

NULLS = {"NA", "NaN", "nan", "<NA>", "NULL", "null", "#N/A", "#N/D"}  # los escribe un programa
MISSING = re.compile(  # solo entre números
    r"(?i)\?|\.+|nan|null|<na>|#?n[/.]? ?[ade]\.?|s[/.] ?[di]\.?|ns/n[cr]|sin (datos?|informaci[oó]n)"
    r"|no (disponible|aplica)|\(?(vac[ií]o|en blanco)\)?"
)
PADDING = re.compile(r"^0+(?=\d+$)")
EVERYWHERE: Fixes = {
    "tomar la coma como decimal en toda columna ambigua": {"decimal": ","},
    "tomar el punto como decimal en toda columna ambigua": {"decimal": "."},
}
# Un «0.512» entre comas: el archivo usa el punto y tres decimales fijos, como con «%.3f».
THREE_DECIMALS = re.compile(rb"(?m)^-?0\.\d{3},|,-?0\.\d{3}(?:,|\r?$)")

Doubts = Iterable[tuple[str, Fixes]]  # cada problema de una columna, con sus salidas


def read_column(
    table: pd.DataFrame, name: str, numeric: bool, decimal: str | None, missing: list, zeros: list
) -> tuple[pd.Series, Doubts, Doubts]:
    """Los valores de una columna, las dudas por sus palabras y las dudas por sus números.

    Los valores solo valen si no hay dudas. Con ``numeric``, siempre son números.
    """
    cells = table[name]
    filled = cells[~cells.isin(["", *missing])]
    numbers = _parse(filled, numeric, zeros)
    others = [cell for cell in filled.unique() if cell not in numbers]
    strays = [cell for cell in others if not MISSING.fullmatch(cell)]
    words = {cell for cell in strays if cell.strip("-–—")}  # un guion es un cero o un faltante
    if not numeric and _are_codes(numbers, words):
        return read_text(cells, {*missing, *others} - words), [], []
    if not numeric and _is_mostly_text(filled, numbers, words):
        return read_text(cells, {*missing, *_nulls_among(words)}), [], []

    marks = {cell: number.mark for cell, number in numbers.items() if number.mark}
    mark = next(iter(marks.values()), decimal)
    values = cells.map({cell: number.value(mark) for cell, number in numbers.items()})
    whole = (values % 1 == 0) & (abs(values) < 2**53)
    doubts = chain(
        _mixture(cells, marks, "la coma y el punto decimales"),
        _mixture(cells, _units(numbers), "unidades"),
        [] if mark else _ambiguities(cells, numbers),
    )
    return values.astype("int64" if whole.all() else float), _stray_words(cells, strays, table), doubts


def read_text(cells: pd.Series, missing: set) -> pd.Series:
    """La columna como texto. Faltan las celdas vacías y las de ``missing``."""
    return cells.map({cell: str(cell) for cell in set(cells) - missing - {""}})


def has_three_decimals(cells: pd.Series) -> bool:
    """Si son números sin unidad, con tres cifras tras el punto, que no suelen acabar en cero como los importes."""
    written = [cell for cell in set(cells) - NULLS if cell and not MISSING.fullmatch(cell)]
    plain = all(re.fullmatch(r"-?\d+\.\d{3}", cell) for cell in written)
    return plain and sum(cell.endswith("0") for cell in written) < len(written) / 2


def _parse(filled: pd.Series, numeric: bool, zeros: list) -> dict[Cell, Number]:
    """Las celdas que son números. Si se sabe que la columna es numérica, también lo son «02» y «VERDADERO»."""
    numbers = {}
    for cell in filled.unique():
        meaning = 0 if cell in zeros else cell
        if numeric and isinstance(meaning, str):
            meaning = LOGICAL_TEXT.get(meaning.lower(), PADDING.sub("", meaning))
        if number := parse_number(meaning):
            numbers[cell] = number
    return numbers


def _are_codes(numbers: dict, words: set[str]) -> bool:
    """Si como números perderían cifras: códigos de un mismo largo (08001, 28001), o apartados (1.1, 1.10)."""
    texts = {*map(str, numbers), *words}
    if words and all(map(str.isdigit, texts)):
        return len(set(map(len, texts))) == 1
    items = all(re.fullmatch(r"\d+(\.[1-9]?\d)*", text) for text in texts)
    return items and any(f"{text}0" in texts and re.search(r"\.[1-4]$", text) for text in texts)


def _is_mostly_text(filled: pd.Series, numbers: dict, words: set[str]) -> bool:
    """Si las palabras ganan a los números, en variedad y en celdas. Sin números, si hay algo más que faltantes."""
    if not numbers:
        return not NULLS.issuperset(filled)
    return len(words) >= len(numbers) and filled.isin(words).sum() > filled.isin(numbers).sum()


def _nulls_among(words: set[str]) -> set[str]:
    """Los faltantes de una columna de texto. Entre otras siglas, «NA» es Navarra o Namibia."""
    initials = [word for word in words - {"SI", "SÍ", "NO"} if len(word) == 2 and word.isupper()]
    return NULLS - {"NA"} if len(initials) > 1 else NULLS


def _units(numbers: dict[Cell, Number]) -> dict[Cell, str]:
    """Las unidades que deben coincidir. Un cero vale en cualquiera; la moneda puede omitirse, y el «%» no."""
    units = {cell: number.unit for cell, number in numbers.items() if 0 not in (number.comma, number.point)}
    return units if "%" in units.values() else {cell: unit for cell, unit in units.items() if unit}


def _stray_words(cells: pd.Series, strays: list, table: pd.DataFrame) -> Doubts:
    if strays:
        fixes = _fixes(cells, strays, maybe_zero=True)
        rows = cells.index[cells.isin(strays)].tolist()
        if rows == [cells.index[0]]:
            fixes |= {f"omitir la fila {rows[0]}, si es de unidades": {"skip_rows": rows}} | header_fix(table)
        yield f"La columna {quoted(cells.name)} es numérica, pero {_place(cells, strays[0])} no es un número.", fixes


def _mixture(cells: pd.Series, kinds: dict[Cell, str], what: str) -> Doubts:
    if len(set(kinds.values())) > 1:
        usual = mode(kinds.values())
        example = next(cell for cell in kinds if kinds[cell] == usual)
        odd = [cell for cell in kinds if kinds[cell] != usual]
        problem = f"La columna {quoted(cells.name)} mezcla {what}: {_place(cells, example)} y {_place(cells, odd[0])}."
        yield f"{problem} Escríbelos igual en el archivo.", _fixes(cells, odd)


def _ambiguities(cells: pd.Series, numbers: dict[Cell, Number]) -> Doubts:
    for cell, number in numbers.items():
        if number.comma != number.point:
            here = {f"leer {number.value(mark):.12g}": {"decimal": {cells.name: mark}} for mark in ",."}
            problem = f"En la columna {quoted(cells.name)}, {_place(cells, cell)} es ambiguo"
            yield f"{problem}: puede tener miles o decimales.", here | EVERYWHERE


def _fixes(cells: pd.Series, odd: list, maybe_zero: bool = False) -> Fixes:
    as_text = {"leer la columna como texto": {"text_columns": [cells.name]}}
    if len(odd) > 20:
        return as_text
    listed = ", ".join(map(quoted, odd))
    as_zero = {f"tratar como cero {listed}": {"zeros": {cells.name: odd}}} if maybe_zero else {}
    return {f"tratar como faltante {listed}": {"missing": {cells.name: odd}}} | as_text | as_zero


def _place(cells: pd.Series, cell: Cell) -> str:
    return f"{quoted(cell)} (fila {(cells == cell).idxmax()})"
