"""Lo que scikit-learn exige al recibir X e y, alrededor de la preparación de las columnas."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, check_X_y, column_or_1d

from rbmlib.models import validation
from rbmlib.tables.inputs import MAX_INPUT
from rbmlib.tables.preparation import Preparation, Rows
from rbmlib.tables.values import as_numbers, as_table


def learn_inputs(model: Any, X: Any, y: Any, **options: bool) -> tuple[np.ndarray, np.ndarray]:
    """Deja en ``model.preparation_`` la ``Preparation`` de X, con esas opciones. Devuelve las entradas e y."""
    table = as_table(X)
    model.preparation_ = Preparation.of(table, isinstance(X, pd.DataFrame), **options)
    validation.check_columns(model, X, table, reset=True)
    inputs = model.preparation_.read(table).inputs
    with validation.spanish_errors():
        if y is not None and pd.isna(np.asarray(y, dtype=object)).any():  # entre textos, NaN pasaría a ser «nan»
            raise ValueError("Input y contains NaN.")
        return check_X_y(inputs, y.to_numpy() if isinstance(y, pd.Series) else y, estimator=model)


def read_inputs(model: Any, X: Any) -> Rows:
    """Las filas nuevas, con las columnas de ``fit``."""
    validation.check_fitted(model, "preparation_")
    table, schema = as_table(X), model.preparation_.schema
    if not schema.finds_by_name(X):
        validation.check_columns(model, X, table, reset=False)
        table = table.set_axis(schema.names, axis=1)
    return model.preparation_.read(table)


def inputs_to_json(model: Any) -> dict[str, Any]:
    """Lo que anotó ``learn_inputs``, para la cabecera del archivo del modelo."""
    return {"names": list(getattr(model, "feature_names_in_", [])), "preparation": model.preparation_.to_json()}


def inputs_from_json(model: Any, header: dict[str, Any]) -> None:
    """La inversa de ``inputs_to_json``."""
    model.preparation_ = Preparation.from_json(header["preparation"])
    model.n_features_in_ = len(model.preparation_.parts)
    if header["names"]:
        model.feature_names_in_ = np.array(header["names"], dtype=object)


def read_target(y: Any) -> np.ndarray:
    """La respuesta de una regresión, como vector de ``float``."""
    with validation.spanish_errors():
        cells = pd.Series(column_or_1d(np.asarray(y, dtype=object)), name="y").infer_objects()
    values = as_numbers(cells)
    if (np.abs(values) > MAX_INPUT).any():
        raise ValueError(f"y tiene valores demasiado grandes: el límite es {MAX_INPUT:g}. Cambia de unidades.")
    with validation.spanish_errors():
        return check_array(values, ensure_2d=False, input_name="y")


def check_rows(in_X: int, in_y: int) -> None:
    """Falla si X e y no tienen las mismas filas."""
    if in_X != in_y:
        raise ValueError(f"X e y no tienen el mismo número de filas: {in_X} y {in_y}.")


def tails(level: float) -> tuple[float, float]:
    """Las probabilidades de los extremos de un intervalo central."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise ValueError(f"level debe estar entre 0 y 1, como 0.9; se recibió {level!r}.")
    return (1 - level) / 2, (1 + level) / 2
