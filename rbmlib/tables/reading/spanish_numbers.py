"""Un número escrito a mano, con coma o con punto decimal: «3.772.000», «$ 1.250,50», «(12,5 %)»."""

import re
from functools import lru_cache
from math import isinf
from typing import Any, NamedTuple

from rbmlib.tables.reading.file_rows import Cell, Formatted

CURRENCY = r"(?:US|RD|R|C|MX|COL|AR|CL) ?\$|[$€£₡₲]|S/\.?|Bs\.?|USD|EUR|COP|MXN|CLP|ARS|PEN|UYU|euros?|pesos?"
PATTERNS = {
    mark: re.compile(
        rf"(?P<sign>[-+(])? ?(?P<before>(?:{CURRENCY})(?!.*%))? ?(?P<inner>[-(])? ?"
        r"(?P<whole>0|[1-9]\d{0,14}"  # un cero inicial, o más de 15 cifras, delatan un código
        rf"|[1-9]\d{{0,2}}(?:(?:'\d{{3}})?[{group} ]\d{{3}})+(?![eE][-+\d])"  # 3'772.000, pero no 2.021E+03
        rf"|(?=[{mark}]\d))"  # ,5
        rf"(?:[{mark}](?P<decimals>\d+))?(?:[eE](?P<exponent>[-+]?\d{{1,3}}))?"
        rf"(?P<after> ?(?:%|{CURRENCY}))? ?(?P<end>[-)])?"
    )
    for mark, group in (",.", ".,")
}
ACCOUNTING_ZERO = re.compile(rf"(?:{CURRENCY}) ?-|- ?(?:{CURRENCY})")
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
LOOKALIKES = str.maketrans("−–—’´", "---''")
SEPARATORS = str.maketrans("", "", ".,' ")


class Number(NamedTuple):
    """Lo que vale una celda, cómo se copia a una hoja de cálculo y su unidad."""

    value: float
    written: Any
    unit: str = ""


@lru_cache(maxsize=100_000)
def parse_number(cell: Cell) -> dict[str, Number]:
    """El número que hay en la celda con cada marca decimal que admite. Si no hay ninguno, un diccionario vacío.

    >>> {mark: number.value for mark, number in parse_number("1.234").items()}
    {',': 1234.0, '.': 1.234}
    >>> parse_number("(12,5%)")
    {',': Number(value=-0.125, written=Formatted(value=-0.125, number_format='0.0%'), unit='%')}
    """
    if not isinstance(cell, str):
        return known_number(cell, cell)
    text = cell.translate(LOOKALIKES)
    if ACCOUNTING_ZERO.fullmatch(text):
        return known_number(0, 0.0)
    return {mark: number for mark in PATTERNS if (number := _number(PATTERNS[mark].fullmatch(text)))}


def known_number(value: float, written: Any) -> dict[str, Number]:
    """Un número que no depende de la marca decimal."""
    return dict.fromkeys(PATTERNS, Number(value, written))


def _number(match: re.Match | None) -> Number | None:
    if not match:
        return None
    sign, before, inner, whole, decimals, exponent, after, end = match.groups("")
    unit = after.strip() or before
    digits = whole.translate(SEPARATORS)
    power = int(exponent or 0) - (2 if unit == "%" else 0)
    size = float(f"{digits}.{decimals}e{power}")
    if isinf(size) or sign + inner + end not in SIGNS:
        return None
    value = SIGNS[sign + inner + end] * size
    if exponent or not (unit or digits != whole or decimals.endswith("0")):
        return Number(value, value, unit)

    look = ("0" if digits == whole else "#,##0") + ("." + "0" * len(decimals)).rstrip(".")
    if after:
        look += after if unit == "%" else f'" {unit}"'
    elif before:
        look = f'"{unit} "{look}'
    return Number(value, Formatted(value, look), unit)
