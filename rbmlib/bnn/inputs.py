"""De una tabla de números a la matriz de entradas de una red."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, check_X_y

from rbmlib.estimator.validation import check_columns, spanish_errors
from rbmlib.tables.kinds import date_in_digits
from rbmlib.tables.schema import Column, Schema
from rbmlib.tables.values import as_table


def learn_inputs(model: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Deja en ``model.schema_`` las columnas de X, que deben ser cantidades. Devuelve X e y como arreglos."""
    table, named = as_table(X), isinstance(X, pd.DataFrame)
    names = table.columns.tolist()
    values = Schema([Column(name) for name in names], named).read(table).to_numpy()
    columns = [Column(name, flaw=date_in_digits(name, pd.unique(x))) for name, x in zip(names, values.T, strict=True)]
    model.schema_ = Schema(columns, named).usable()
    check_columns(model, X, table, reset=True)
    with spanish_errors():
        return check_X_y(values, y, estimator=model)


def read_inputs(model: Any, X: Any) -> np.ndarray:
    """Las filas nuevas, con las columnas de ``fit``: forma (filas, entradas)."""
    table = as_table(X)
    if not model.schema_.finds_by_name(X):
        check_columns(model, X, table, reset=False)
        table = table.set_axis(model.schema_.names, axis=1)
    values = model.schema_.read(table).to_numpy()
    with spanish_errors():
        return check_array(values, estimator=model, input_name="X")
