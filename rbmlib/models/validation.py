"""Comprobaciones de la entrada, con mensajes en español."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

# Un fragmento del mensaje de scikit-learn, y la causa que delata.
CAUSES = {
    "0 sample(s)": "Los datos están vacíos: no tienen filas",
    "0 feature(s)": "Los datos están vacíos: no tienen columnas",
    "contains NaN": "Hay valores faltantes: quita esas filas o imputa los valores",
    "contains infinity": "Hay valores infinitos o demasiado grandes",
    "Expected 2D array": "X debe tener dos dimensiones: filas y columnas",
    "Expected a 2-dimensional": "X debe tener dos dimensiones: filas y columnas",
    "Found array with dim": "X debe tener dos dimensiones: filas y columnas",
    "inhomogeneous": "Las filas de X no tienen todas la misma longitud",
    "features, but": "El número de columnas no es el que se usó en fit",
    "feature names should match": "Los nombres o el orden de las columnas no son los que se usaron en fit",
    "inconsistent numbers of samples": "X e y no tienen el mismo número de filas",
    "y should be a 1d array": "y debe tener una sola etiqueta por fila",
    "requires y to be passed": "Faltan las etiquetas y",
    "Complex data": "No se admiten números complejos",
    "not supported between instances": "Las etiquetas de y mezclan tipos, o falta alguna",
    "boolean value of NA": "Hay valores faltantes: quita esas filas o imputa los valores",
    "Sparse data": "No se admiten matrices dispersas: conviértela con toarray()",
}

Model = TypeVar("Model", bound=BaseEstimator)


class TableEstimator(BaseEstimator):
    """Un estimador de scikit-learn que admite texto y faltantes en X."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


@contextmanager
def spanish_errors() -> Iterator[None]:
    """Antepone la causa, en español, a los errores de validación de scikit-learn."""
    try:
        yield
    except (TypeError, ValueError) as error:
        cause = next((text for key, text in CAUSES.items() if key in str(error)), "Los datos no son válidos")
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{cause}. ({error})") from None


@contextmanager
def fitted_copy(model: Model) -> Iterator[Model]:
    """Da una copia donde entrenar, que solo sustituye al modelo si todo sale bien."""
    fresh = copy(model)
    yield fresh
    model.__dict__ = vars(fresh)


def check_columns(model: BaseEstimator, X: Any, table: pd.DataFrame, reset: bool) -> None:
    """Anota o comprueba el número y los nombres de las columnas, como pide scikit-learn. ``table`` es X como tabla."""
    names = getattr(X, "columns", None)
    if names is None or (isinstance(X, pd.DataFrame) and not all(type(name) is str for name in names)):
        X = np.empty((1, table.shape[1]))  # scikit-learn solo conoce los nombres que son texto
    with spanish_errors():
        validate_data(model, X, skip_check_array=True, reset=reset)


def check_fitted(model: object, attribute: str) -> None:
    """Falla si el modelo aún no tiene el atributo que le da ``fit``."""
    if not hasattr(model, attribute):
        raise NotFittedError(f"{type(model).__name__} aún no está entrenada: llama primero a fit.")


from rbmlib.arguments import check_choice, check_count, check_positive, make_generator  # noqa
