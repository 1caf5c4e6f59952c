"""Un número escrito a mano, con coma o con punto decimal: «3.772.000», «$ 1.250,50», «(12,5 %)»."""

import re
from functools import lru_cache
from math import inf, isnan, nan
from typing import Any, NamedTuple

from rbmlib.tables.reading.file_rows import Formatted

CURRENCY = r"(?:US|RD|R|C|MX|COL|AR|CL) ?\$|[$€£₡₲]|S/\.?|Bs\.?|USD|EUR|COP|MXN|CLP|ARS|PEN|UYU|euros?|pesos?"
WRAPPED = re.compile(
    rf"(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-(])? ?(?P<digits>[\d.,](?:[\d.,' ]*\d)?)"
    rf"(?:[eE](?P<exponent>[-+]?\d{{1,3}}))? ?(?P<after>%|{CURRENCY})? ?(?P<end>[-)])?"
)
ACCOUNTING_ZERO = re.compile(rf"(?:{CURRENCY}) ?-|- ?(?:{CURRENCY})")
# Un cero inicial o más de 15 cifras seguidas delatan un código, que como número perdería cifras.
DIGITS = {
    group: re.compile(rf"(?:0|(?!0)\d{{1,15}}|(?!0)\d{{1,3}}(?:[{group} ]\d{{3}})+|(?=[{mark}]))(?:[{mark}]\d+)?")
    for mark, group in (",.", ".,")
}
MILLIONS = re.compile(r"'(?=\d{3}([.,])\d{3})")  # el apóstrofo de 3'772.000
SIGNS = str.maketrans("−–—’´", "---''")


class Number(NamedTuple):
    """Lo que vale una celda si la marca decimal es la coma y si es el punto (NaN si no puede serlo), y su unidad."""

    comma: float
    point: float
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """La marca decimal, si la celda solo admite una."""
        return "." if isnan(self.comma) else "," if isnan(self.point) else None

    def value(self, mark: str | None) -> float:
        return self.point if mark == "." else self.comma


def parse_number(cell: str | float) -> Number | None:
    """El número que hay en la celda, si lo hay.

    >>> parse_number("1.234"), parse_number("(12,5 %)")
    (Number(comma=1234.0, point=1.234, unit=''), Number(comma=-0.125, point=nan, unit='%'))
    """
    if not isinstance(cell, str) or (cell.isdecimal() and DIGITS["."].fullmatch(cell)):
        return Number(float(cell), float(cell))
    text = cell.translate(SIGNS)
    if not (match := WRAPPED.fullmatch("-" + text[1:-1].strip() if text[:1] + text[-1:] == "()" else text)):
        return Number(0, 0) if ACCOUNTING_ZERO.fullmatch(text) else None
    parts = match.groupdict("")
    sign = "{sign}{inner}{end}".format_map(parts).replace("()", "-")
    unit = parts["after"] or parts["before"]
    if sign not in ("", "+", "-") or (unit == "%" and parts["before"]):
        return None
    exponent = int(parts["exponent"] or 0) - (2 if unit == "%" else 0)
    digits = MILLIONS.sub(r"\1", parts["digits"]) if "'" in text else parts["digits"]
    comma, point = [
        float(f"{sign}{digits.replace(group, '').replace(' ', '').replace(',', '.')}e{exponent}")
        if pattern.fullmatch(digits) and not (parts["exponent"] and group in digits)
        else nan
        for group, pattern in DIGITS.items()
    ]
    return Number(comma, point, unit) if abs(comma) < inf or abs(point) < inf else None


@lru_cache(maxsize=10_000)
def as_written(original: str, cell: str, value: Any) -> Any:
    """El valor leído, con el formato que lo muestra como ``cell``; el original, si la celda no dice ese número."""
    number = parse_number(cell)
    if not number or value not in (number.comma, number.point):
        return original
    look = _number_format(cell, "." if value == number.point else ",")
    return float(value) if look == "General" else Formatted(float(value), look)


def _number_format(cell: str, mark: str) -> str:
    """El formato de hoja de cálculo que muestra un número como estaba escrito, con la marca decimal ``mark``.

    >>> _number_format("6,3%", ","), _number_format("$ 1.250,50", ","), _number_format("0.25", ".")
    ('0.0%', '"$ "#,##0.00', 'General')
    """
    match = WRAPPED.fullmatch(cell.translate(SIGNS).strip("( )"))
    if not match or match["exponent"]:
        return "General"
    whole, _, decimals = match["digits"].partition(mark)
    digits = ("#,##0" if re.search(r"\D", whole) else "0") + f".{'0' * len(decimals)}".rstrip(".")
    if unit := match["after"]:
        return digits + (" %" if " %" in cell else "%" if unit == "%" else f'" {unit}"')
    if unit := match["before"]:
        return f'"{unit} "{digits}'
    return digits if "#" in digits or decimals.endswith("0") else "General"
