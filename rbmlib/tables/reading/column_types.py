"""De las celdas de una columna a números o a texto. Ante la duda, un error."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from rbmlib.datasets.errors import Fixes, TableError, quoted
from rbmlib.tables.reading.cells import Cell
from rbmlib.tables.reading.spanish_numbers import Number, parse_number

MISSING = re.compile(
    r"|[-–—?]|--+|\.+|nan|null|nulo|<na>|#?n[/.]? ?[ad]\.?|s[/.] ?[di]\.?|ns/n[cr]|sin (datos?|informaci[oó]n)"
    r"|no (disponible|aplica)|\(?(vac[ií]o|en blanco)\)?",
    re.IGNORECASE,
)
MARKS = {",": "la coma", ".": "el punto"}
MAX_LISTED = 20


def blank_missing(cells: pd.Series, extra: Collection[Cell]) -> pd.Series:
    """Las celdas, con NaN en las vacías, en las que dicen que falta el dato y en las que están en ``extra``."""
    texts = {cell for cell in cells.unique() if isinstance(cell, str)}
    words = set(filter(MISSING.fullmatch, texts))
    if sum(len(text) == 2 and text.isalpha() and text.isupper() for text in texts - words - {"SI", "SÍ", "NO"}) > 1:
        words -= {"NA", "ND"}  # entre otras siglas, NA es Navarra o Namibia
    if "+" in texts:
        words -= {"-"}
    return cells.mask(cells.isin([*words, *extra]))


def as_text(cells: pd.Series) -> pd.Series:
    """Las celdas presentes, como texto."""
    return cells.map(str, na_action="ignore").infer_objects()


@dataclass
class NumericColumn:
    """Las celdas de una columna numérica, y las lecturas de cada valor distinto."""

    cells: pd.Series
    numbers: dict[Cell, Number]

    @classmethod
    def recognize(cls, cells: pd.Series) -> "NumericColumn | None":
        """La columna, si es de números; ``None`` si es de texto; un error si son números con algún intruso."""
        present = cells.dropna()
        parsed = {cell: parse_number(cell) for cell in present.unique()}
        column = cls(cells, {cell: number for cell, number in parsed.items() if number})
        strays = [cell for cell, number in parsed.items() if not number]
        n_strays = present.isin(strays).sum()
        if n_strays > len(present) / 2 or (strays and _are_codes(parsed)):
            return None
        if strays:
            raise column._stray_error(strays)
        column._check_units()
        return column

    def own_mark(self) -> str | None:
        """La marca decimal que delatan las celdas, si alguna solo admite una lectura."""
        witnesses: dict[str, list[Cell]] = {}
        for cell, number in self.numbers.items():
            if len(number.readings) == 1:
                witnesses.setdefault(next(iter(number.readings)), []).append(cell)
        if len(witnesses) > 1:
            raise self._mixture("la coma y el punto decimales", *witnesses.values())
        return next(iter(witnesses), None)

    def values(self, chosen: str | None, elsewhere: set[str]) -> pd.Series:
        """Los números. La marca decimal es la propia, la elegida o la única que usan las demás columnas."""
        mark = self.own_mark() or chosen or self._borrow_mark(elsewhere)
        values = self.cells.map({cell: number.readings[mark] for cell, number in self.numbers.items()}).astype(float)
        return values.astype("int64") if ((values % 1 == 0) & (values.abs() < 2**53)).all() else values

    def _borrow_mark(self, elsewhere: set[str]) -> str:
        doubtful = [str(cell) for cell, number in self.numbers.items() if number.ambiguous]
        if not doubtful:
            return "."
        if len(elsewhere) == 1:
            (mark,) = elsewhere
            # «$ 1.250» y «980.000» parecen miles aunque otra columna use el punto como decimal.
            like_thousands = all(self.numbers[cell].unit not in ("", "%") or cell.endswith("00") for cell in doubtful)
            if not (like_thousands and mark in doubtful[0]):
                return mark
        name, readings = self.cells.name, self.numbers[doubtful[0]].readings
        raise TableError(
            f"En la columna {quoted(name)}, {self._place(doubtful[0])} es ambiguo: el separador puede ser de miles "
            "o de decimales.",
            {
                f"tomar {MARKS[mark]} como decimal y leer {value:.12g}": {
                    "decimal": {name: mark} if elsewhere else mark
                }
                for mark, value in readings.items()
            },
        )

    def _check_units(self) -> None:
        units: dict[str, list[Cell]] = {}
        for cell, number in self.numbers.items():
            if any(number.readings.values()):
                units.setdefault(number.unit, []).append(cell)
        if "%" not in units:
            units.pop("", None)
        if len(units) > 1:
            raise self._mixture("unidades", *list(units.values())[:2])

    def _mixture(self, what: str, *groups: list[Cell]) -> TableError:
        rare, common = sorted(groups, key=len)
        return TableError(
            f"La columna {quoted(self.cells.name)} mezcla {what}: {self._place(common[0])} y {self._place(rare[0])}. "
            "Escríbelos igual en el archivo.",
            self._fixes(rare),
        )

    def _stray_error(self, strays: list[Cell]) -> TableError:
        problem = f"La columna {quoted(self.cells.name)} es numérica, pero {self._place(strays[0])} no es un número."
        fixes, first = self._fixes(strays), int(self.cells.index[0])
        if self.cells.iloc[0] in strays:
            fixes[f"omitir la fila {first}, si es de unidades"] = {"skip_rows": [first]}
            fixes[f"usar la fila {first} como encabezado"] = {"header_row": first}
        return TableError(problem, fixes)

    def _fixes(self, odd: list[Cell]) -> Fixes:
        fixes: Fixes = {}
        if len(odd) <= MAX_LISTED:
            fixes[f"tratar como faltante {', '.join(map(quoted, odd))}"] = {"missing": {self.cells.name: odd}}
        return fixes | {"leer la columna como texto": {"text_columns": [self.cells.name]}}

    def _place(self, cell: Cell) -> str:
        return f"{quoted(cell)} (fila {(self.cells == cell).idxmax()})"


def _are_codes(cells: Collection[Cell]) -> bool:
    """Si son todas cifras, de un mismo largo, como los códigos postales 08001 y 28001."""
    return all(str(cell).isdigit() for cell in cells) and len({len(str(cell)) for cell in cells}) == 1
