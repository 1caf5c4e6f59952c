"""De una tabla con texto y faltantes a los números que necesita una red."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rbmlib.errors import ColumnWarning
from rbmlib.tables.inputs import N_EXAMPLES, NumberInput, TextInput, check_magnitude
from rbmlib.tables.schema import Column, Schema


class Rows(NamedTuple):
    """Unas filas preparadas: ``inputs`` es (filas, entradas), y ``unknown`` marca las entradas que no valen."""

    inputs: np.ndarray
    unknown: np.ndarray


@dataclass(frozen=True)
class Preparation:
    """Las entradas que da cada columna de una tabla. No guarda ninguna fila.

    >>> table = pd.DataFrame({"edad": [20, 40, 20, 40], "casa": ["propia", "alquiler", "propia", "alquiler"]})
    >>> Preparation.of(table).read(table[:2]).inputs.tolist()
    [[-1.0, -1.0, 1.0], [1.0, 1.0, -1.0]]
    """

    schema: Schema
    parts: list[NumberInput | TextInput]

    @classmethod
    def of(cls, X: Any, standardize: bool = True, compress: bool = False) -> Self:
        """Aprende de X. ``standardize`` y ``compress`` son los de ``NumberInput.of``."""
        # De una cantidad no se anota ningún valor, así que puede ser un contador, como un año.
        described = Schema.of(X, isinstance(X, pd.DataFrame)).usable(accepted=["counter"])
        columns = [Column(c.name) if c.numeric or c.dtype.kind == "b" else c for c in described.columns]
        schema = Schema(columns, described.named)
        parts = [
            NumberInput.of(values, standardize, compress) if column.numeric else TextInput.of(values, column)
            for column, values in _read(schema, X)
        ]
        return cls(schema, parts)

    @cached_property
    def columns(self) -> np.ndarray:
        """La posición de la columna de la que sale cada entrada."""
        return np.repeat(np.arange(len(self.parts)), [part.width for part in self.parts])

    @property
    def first_inputs(self) -> np.ndarray:
        """La posición de la primera entrada de cada columna."""
        return np.searchsorted(self.columns, range(len(self.parts)))

    @cached_property
    def examples(self) -> np.ndarray:
        """Entradas que representan a las de entrenamiento, (16, entradas), con cada columna barajada por separado."""
        order = np.random.RandomState(0).permutation  # su secuencia no cambia con la versión de NumPy
        return np.hstack([part.encode(part.example_values())[0][order(N_EXAMPLES)] for part in self.parts])

    def read(self, X: Any) -> Rows:
        """Las entradas de esas filas. Avisa de las celdas de las que el entrenamiento no dice nada."""
        blocks, unknown = [], []
        for part, (column, values) in zip(self.parts, _read(self.schema, X), strict=True):
            block, strange = part.encode(values)
            blocks.append(block)
            unknown.append(strange)
            if strange.any():
                _warn(column, pd.Series(values[strange]))
        return Rows(np.hstack(blocks), np.column_stack(unknown)[:, self.columns])

    def to_json(self) -> dict[str, Any]:
        """La preparación como datos simples, para el archivo de un modelo."""
        return {"schema": self.schema.to_json(), "parts": [vars(part) for part in self.parts]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """La inversa de ``to_json``."""
        schema = Schema.from_json(data["schema"])
        pairs = zip(schema.columns, data["parts"], strict=True)
        return cls(schema, [NumberInput(**part) if column.numeric else TextInput(**part) for column, part in pairs])


def _read(schema: Schema, X: Any) -> Iterator[tuple[Column, np.ndarray]]:
    """Cada columna, con sus valores en X."""
    for column, values in zip(schema.columns, schema.values(schema.align(X)), strict=True):
        if column.numeric:
            check_magnitude(values, f"La columna «{column.name}»", column.name)
        yield column, values


def _warn(column: Column, cells: pd.Series) -> None:
    strange = "un valor muy lejos de los del entrenamiento" if column.numeric else "una categoría nueva"
    counts = {strange: cells.count(), "un faltante, que no hubo en el entrenamiento": cells.isna().sum()}
    found = " y ".join(f"{n} {'fila' if n == 1 else 'filas'} con {what}" for what, n in counts.items() if n)
    advice = "Esas celdas cuentan como desconocidas: se promedia sobre los valores de entrenamiento."
    warnings.warn(
        ColumnWarning(f"La columna «{column.name}» tiene {found}. {advice}", column=column.name), stacklevel=3
    )
