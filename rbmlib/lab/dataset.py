"""La tabla con la que trabaja una sesión."""

import hashlib
from dataclasses import dataclass
from typing import Self

import pandas as pd

from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table

MIN_ROWS = 10
MAX_ROWS = 50_000
MAX_COLUMNS = 200


@dataclass(frozen=True)
class Dataset:
    """``columns`` son las elegidas; ``excluded`` dice por qué no sirven otras; ``digest`` identifica el contenido."""

    name: str
    table: pd.DataFrame
    schema: Schema
    columns: list[str]
    excluded: dict[str, str]
    digest: str
    label: str | None = None

    @classmethod
    def of(cls, name: str, table: pd.DataFrame, label: str | None = None) -> Self:
        """La tabla con todas sus columnas útiles elegidas, o un error si no cabe en el laboratorio."""
        if not MIN_ROWS <= len(table) <= MAX_ROWS or table.shape[1] > MAX_COLUMNS:
            raise ValueError(
                f"La tabla tiene {len(table)} filas y {table.shape[1]} columnas. El laboratorio admite entre "
                f"{MIN_ROWS} y {MAX_ROWS} filas, y hasta {MAX_COLUMNS} columnas."
            )
        table = as_table(table.rename(columns=str)).reset_index(drop=True)
        schema = Schema.of(table)
        excluded = {column.name: column.flaw.reason for column in schema.columns if column.flaw}
        excluded |= {column.name: "está vacía" for column in schema.columns if column.levels == []}
        content = pd.util.hash_pandas_object(table.astype(str)).to_numpy().tobytes() + repr(list(table)).encode()
        columns = [name for name in table.columns if name not in excluded]
        return cls(name, table, schema, columns, excluded, hashlib.sha256(content).hexdigest()[:16], label)

    def describe(self) -> pd.DataFrame:
        """Una fila por columna: el tipo leído, sus faltantes y si sirve."""
        return pd.DataFrame(
            {
                "columna": name,
                "tipo leído": "número" if column.numeric else "texto",
                "valores distintos": cells.nunique(),
                "faltantes": cells.isna().sum(),
                "uso": "queda fuera" if name in self.excluded else "disponible",
            }
            for column, (name, cells) in zip(self.schema.columns, self.table.items(), strict=True)
        )
