"""La tabla con la que trabaja una sesión."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from pandas.api.types import is_numeric_dtype

from rbmlib import DataError, Formatted, Schema

MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_CLASSES = 10  # un número con más valores distintos es una cantidad


@dataclass(frozen=True, eq=False)
class Dataset:
    """``table`` es lo que leen los modelos, y ``cells``, lo que escribió el usuario. Su índice es el número de fila.

    ``columns`` son las elegidas, y ``numeric``, las de números; ``excluded`` dice por qué no sirven otras; ``digest``
    identifica el contenido, y ``slot``, las decisiones con que se leyó.
    """

    name: str
    slot: str
    table: pd.DataFrame
    cells: pd.DataFrame
    columns: list[str]
    numeric: set[str]
    excluded: dict[str, str]
    digest: str
    label: str | None = None

    @classmethod
    def of(
        cls,
        name: str,
        slot: str,
        table: pd.DataFrame,
        cells: pd.DataFrame | None = None,
        label: str | None = None,
        categories: Collection[str] = (),
        merged: Collection[str] = (),
    ) -> Self:
        """La tabla con todas sus columnas útiles elegidas. En las de ``merged`` se unen las variantes de un texto."""
        if len(table) > MAX_ROWS or table.shape[1] > MAX_COLUMNS:
            raise DataError(
                f"La tabla tiene {len(table)} filas y {table.shape[1]} columnas. El laboratorio admite hasta "
                f"{MAX_ROWS} filas y {MAX_COLUMNS} columnas."
            )
        table = table.rename(columns=str).set_axis(range(1, len(table) + 1) if cells is None else cells.index)
        cells = table.copy() if cells is None else cells
        for column in table.columns.intersection(list(merged)):
            usual = {text: group[0] for group in variants(table[column]) for text in group}
            table[column] = table[column].astype(object).replace(usual)
        table = table.astype(dict.fromkeys(table.columns.intersection(list(categories)), "category"))
        schema = Schema.of(table)
        excluded = {column.name: column.flaw.reason for column in schema.columns if column.flaw}
        excluded |= {column.name: "está vacía" for column in schema.columns if column.levels == []}
        content = pd.util.hash_pandas_object(table.astype(str)).to_numpy().tobytes()
        digest = hashlib.sha256(content + table.dtypes.to_csv().encode()).hexdigest()[:16]
        numeric = {column.name for column in schema.columns if column.numeric}
        return cls(name, slot, table, cells, [x for x in table if x not in excluded], numeric, excluded, digest, label)

    @property
    def summary(self) -> str:
        """El nombre y el tamaño."""
        n_rows, n_columns = self.table.shape
        return f"{self.name}: {n_rows} fila{'s' * (n_rows > 1)} y {n_columns} columna{'s' * (n_columns > 1)}."

    @property
    def layout(self) -> int:
        """Identifica los nombres de las columnas: lo que se elige sobre ellas sobrevive a otra lectura de la tabla."""
        return hash(tuple(self.table))

    def like(self, name: Any, values: pd.Series) -> pd.Series:
        """Unos valores nuevos con el formato que el usuario dio a esa columna, como un porcentaje."""
        pairs = zip(self.table.get(name, ()), self.cells.get(name, ()), strict=True)
        own = {value: cell for value, cell in pairs if not isinstance(cell, str)}
        looks = [cell.number_format for cell in own.values() if isinstance(cell, Formatted)]
        if looks and is_numeric_dtype(values):
            look = max(looks, key=len)
            return values.map(lambda value: Formatted(value, look))
        return values.astype(object).map(lambda value: own.get(value, value), na_action="ignore")


def folded(text: object) -> str:
    """Lo que queda de un texto sin mayúsculas, tildes, espacios ni punto final."""
    letters = unicodedata.normalize("NFD", str(text).casefold())
    return "".join(x for x in letters if not unicodedata.combining(x) and not x.isspace()).rstrip(".")


def variants(cells: pd.Series) -> list[list[str]]:
    """Los grupos de textos casi iguales, como «Sí», «sí» y «SI», cada uno con el más frecuente delante."""
    groups = defaultdict(list)
    for text in () if is_numeric_dtype(cells) else cells.value_counts().index:
        groups[folded(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]
