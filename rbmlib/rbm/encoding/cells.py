"""Una tabla de la que solo se conocen algunas celdas, y cómo devolverla rellena."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.errors import DataError
from rbmlib.rbm.conditioning import Condition
from rbmlib.rbm.encoding.encoder import Encoder, complain
from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table, has_names


def known_cells(
    encoder: Encoder, table: pd.DataFrame, known: np.ndarray, filling: bool
) -> tuple[np.ndarray, Condition]:
    """Los ``values`` de la tabla, y las unidades que fijan sus celdas ``known``.

    Si ``filling``, las demás no pueden faltar, y un nivel nuevo solo avisa.
    """
    values, v, unseen = encoder.encode_cells(table)
    complain(table, known & unseen, strict=not filling)
    banned = np.zeros(v.shape[1], bool)
    last_units = encoder.widths.cumsum() - 1  # la de «falta», si la columna la tiene
    banned[last_units] = [filling and coding.missing and coding.n_levels != [1] for coding in encoder.codings]
    return values, Condition(v, (known & ~unseen).repeat(encoder.widths, axis=1), banned)


def given_row(encoder: Encoder, given: Mapping) -> tuple[np.ndarray, Condition]:
    """Una fila de la que solo se conocen esas celdas. Saber que una falta también es conocerla."""
    names = encoder.schema.names
    cells = [np.nan] * len(names)
    known = np.zeros((1, len(names)), bool)
    for name, value in given.items():
        if not pd.api.types.is_scalar(value):
            raise ValueError(f"given admite un solo valor para «{name}». Para varios, o un intervalo, usa where.")
        j = encoder.schema.place_of(name)
        cells[j] = value
        known[0, j] = True
    values, condition = known_cells(encoder, pd.DataFrame([cells], columns=names), known, filling=False)
    for name, coding, value in zip(names, encoder.codings, values[0], strict=True):
        low, high = coding.span or (-np.inf, np.inf)
        if not np.isclose(value, np.clip(value, low, high), rtol=1e-6, atol=0, equal_nan=True):  # tolera un float32
            problem = f"El modelo solo vio valores de «{name}» entre {low:.12g} y {high:.12g}, y se pide {value:.12g}."
            raise DataError(problem, column=name)
    return values, condition


def fill_missing(X: Any, schema: Schema, values: np.ndarray) -> Any:
    """Una copia de X en que cada celda que falta toma su valor de ``values``, que sigue a ``schema``."""
    table = as_table(X).copy()
    places = schema.places_in(table) if schema.finds_by_name(X) else range(table.shape[1])
    for place, column, x in zip(places, schema.columns, values.T, strict=True):
        cells = table.iloc[:, place]
        gaps = cells.isna().to_numpy() & ~np.isnan(x)
        guesses = column.from_numbers(x)
        try:
            table.isetitem(place, cells.mask(gaps, guesses))
        except (TypeError, ValueError):  # los valores nuevos no caben en el tipo de la columna
            table.isetitem(place, cells.astype(object).mask(gaps, guesses))
    return table if has_names(X) else table.to_numpy(copy=True)
