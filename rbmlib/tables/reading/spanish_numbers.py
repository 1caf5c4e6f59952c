"""Un número escrito a mano, con coma o con punto decimal: «3.772.000», «$ 1.250,50», «(12,5 %)»."""

import math
import re
from typing import NamedTuple

CURRENCY = r"(?:US|RD|R|C|MX|COL|AR|CL) ?\$|[$€£₡₲]|S/\.?|Bs\.?|USD|EUR|COP|MXN|CLP|ARS|PEN|UYU|euros?|pesos?"
WRAPPED = re.compile(
    rf"(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-(])? ?(?P<digits>[\d.,](?:[\d.,' ]*\d)?)"
    rf"(?:[eE](?P<exponent>[-+]?\d{{1,3}}))? ?(?P<after>%|{CURRENCY})? ?(?P<end>[-)])?"
)
# Un cero inicial o más de 15 cifras seguidas delatan un código, que como número perdería cifras.
DIGITS = {
    decimal: re.compile(
        rf"(?:0|(?!0)\d{{1,15}}|(?!0)\d{{1,3}}(?:[{group} ]\d{{3}})+|(?=[{decimal}]))(?:[{decimal}]\d+)?"
    )
    for decimal, group in (",.", ".,")
}
PLAIN = {",": str.maketrans(",", ".", ". "), ".": str.maketrans("", "", ", ")}
MILLIONS = re.compile(r"'(?=\d{3}([.,])\d{3})")  # el apóstrofo de 3'772.000
SIGNS = str.maketrans("−–’´", "--''")
# Lo que puede ir delante de la moneda, delante de las cifras y al final.
NEGATIVE = {("-", None, None), (None, "-", None), (None, None, "-"), (None, "(", ")")}
POSITIVE = {(None, None, None), ("+", None, None)}


class Number(NamedTuple):
    """``readings`` da el valor con cada marca decimal posible; ``unit`` es la moneda, ``"%"`` o ``""``."""

    readings: dict[str, float]
    unit: str

    @property
    def ambiguous(self) -> bool:
        """Si el valor depende de cuál sea la marca decimal."""
        return len(set(self.readings.values())) > 1


def parse_number(cell: str | float) -> Number | None:
    """Las lecturas de la celda, o ``None`` si no es un número. Un porcentaje se divide por 100.

    >>> parse_number("1.234").readings
    {',': 1234.0, '.': 1.234}
    >>> parse_number("(12,5 %)")
    Number(readings={',': -0.125}, unit='%')
    """
    if not isinstance(cell, str):
        return Number(dict.fromkeys(DIGITS, float(cell)), "")
    text = cell.translate(SIGNS)
    bracketed = text.startswith("(") and text.endswith(")")
    match = WRAPPED.fullmatch("-" + text[1:-1].strip() if bracketed else text)
    if not match or (match["before"] and match["after"] == "%"):
        return None
    signs = match.group("sign", "inner", "end")
    if signs not in NEGATIVE and signs not in POSITIVE:
        return None
    sign, exponent = "-" * (signs in NEGATIVE), int(match["exponent"] or 0) - 2 * (match["after"] == "%")
    digits = MILLIONS.sub(r"\1", match["digits"])
    readings = {
        decimal: float(f"{sign}{digits.translate(PLAIN[decimal])}e{exponent}")
        for decimal, pattern in DIGITS.items()
        if pattern.fullmatch(digits)
    }
    if not readings or not all(map(math.isfinite, readings.values())):
        return None
    return Number(readings, match["after"] or match["before"] or "")
