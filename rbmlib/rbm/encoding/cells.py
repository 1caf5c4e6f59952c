"""Una tabla de la que solo se conocen algunas celdas, y cómo devolverla rellena."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table


class Cells(NamedTuple):
    """Los valores de cada columna, como los da ``Column.read``, y cuáles se conocen: (filas, columnas)."""

    values: list[np.ndarray]
    known: np.ndarray

    @classmethod
    def unknown(cls, schema: Schema, n_rows: int) -> "Cells":
        """Filas de las que no se sabe nada."""
        values = [np.full(n_rows, np.nan, float if column.numeric else object) for column in schema.columns]
        return cls(values, np.zeros((n_rows, len(values)), bool))

    @classmethod
    def given(cls, schema: Schema, given: Mapping) -> "Cells":
        """Una fila de la que solo se conocen esas celdas. Saber que una falta también es conocerla."""
        row = cls.unknown(schema, 1)
        for name, value in given.items():
            j = schema.place_of(name)
            if not pd.api.types.is_scalar(value):
                raise ValueError(f"given admite un solo valor para «{name}». Para varios, o un intervalo, usa where.")
            row.values[j] = schema.columns[j].read(pd.Series([value], name=name))
            row.known[0, j] = True
        return row

    def take(self, rows: np.ndarray) -> "Cells":
        """Solo esas filas."""
        return Cells([column[rows] for column in self.values], self.known[rows])

    def over(self, guesses: list[np.ndarray]) -> list[np.ndarray]:
        """Las celdas conocidas y, en las demás, las de ``guesses``."""
        return [np.where(*parts) for parts in zip(self.known.T, self.values, guesses, strict=True)]


def as_matrix(values: list[np.ndarray]) -> np.ndarray:
    """Los valores de cada columna en un arreglo de (filas, columnas), con NaN en las de texto."""
    return np.array([np.full(len(x), np.nan) if x.dtype == object else x for x in values]).T


def stacked(parts: Iterable[list[np.ndarray]]) -> list[np.ndarray]:
    """Los valores de cada columna, dados los de varias partes de una tabla."""
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]


def fill_missing(X: Any, schema: Schema, rows: np.ndarray, values: list[np.ndarray]) -> Any:
    """Una copia de X. En esas ``rows``, cada celda que falta toma su valor de ``values``, que sigue a ``schema``."""
    table = as_table(X).copy()
    places = schema.places_in(table) if schema.finds_by_name(X) else range(table.shape[1])
    for place, column in zip(places, values, strict=False):  # sin filas que rellenar, no hay valores
        cells = table.iloc[:, place]
        if (wanted := cells.isna().to_numpy()[rows] & ~pd.isna(column)).any():
            table.isetitem(place, _with_values(cells, rows[wanted], column[wanted]))
    return table if isinstance(X, pd.DataFrame) else table.to_numpy(copy=True)


def _with_values(cells: pd.Series, rows: np.ndarray, values: np.ndarray) -> Any:
    """La columna conserva su tipo si los valores nuevos caben en él."""
    dtype = cells.dtype
    numeric = values.dtype != object
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = cells.cat.add_categories([x for x in pd.unique(values) if x not in dtype.categories]).dtype
    elif numeric and dtype.kind in "iu" and (values % 1 != 0).any():
        dtype = pd.Float64Dtype()
    decimals = numeric and dtype.kind == "f"
    filled = cells.to_numpy(dtype=float if decimals else object, na_value=np.nan, copy=True)
    filled[rows] = values
    result = pd.Series(filled, cells.index, filled.dtype)
    with suppress(TypeError, ValueError, OverflowError):
        typed = result.astype(dtype)
        if decimals or typed.iloc[rows].tolist() == values.tolist():
            return typed
    return result
