"""Lo que comparten las tres redes: cómo reciben X e y."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_X_y, column_or_1d

from rbmlib.models.base import Model
from rbmlib.models.storage import Contents
from rbmlib.tables.inputs import Tails, check_magnitude
from rbmlib.tables.preparation import Preparation, Rows
from rbmlib.tables.validation import spanish_errors
from rbmlib.tables.values import as_numbers


class TableNetwork(Model):
    """Una red cuyas entradas salen de una tabla, a través de la ``Preparation`` que aprende en ``fit``."""

    def unknown_cells(self, X: ArrayLike) -> pd.DataFrame:
        """Qué celdas son nuevas, o están muy lejos de las del entrenamiento: un valor lógico por fila y columna."""
        return pd.DataFrame(self._rows(X).strange, row_index(X), self._schema.names)

    def _learn_inputs(self, X: Any, y: Any, standardize: bool, tails: Tails) -> tuple[np.ndarray, np.ndarray]:
        """Aprende a preparar las columnas de X. Devuelve las entradas, e y como arreglo."""
        self.preparation_ = Preparation.of(X, standardize, tails)
        self._schema = self.preparation_.schema
        self._check_columns(X, reset=True)
        self.target_name_ = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else None
        inputs = self.preparation_.read(X).inputs
        with spanish_errors():
            if y is not None and pd.isna(np.asarray(y, dtype=object)).any():  # entre textos, NaN pasaría a ser «nan»
                raise ValueError("Input y contains NaN.")
            return check_X_y(inputs, y.to_numpy() if isinstance(y, pd.Series) else y, estimator=self)

    def _rows(self, X: Any) -> Rows:
        """Unas filas nuevas, preparadas como las de ``fit``."""
        self._check_columns(X)
        return self.preparation_.read(X)

    def _write(self, file: Contents) -> None:
        super()._write(file)
        file.header.update(preparation=self.preparation_.to_json(), target_name=self.target_name_)

    def _read(self, file: Contents) -> None:
        self.preparation_ = Preparation.from_json(file.header["preparation"])
        self._schema = self.preparation_.schema
        self.target_name_ = file.header.get("target_name")
        super()._read(file)


def row_index(X: Any) -> pd.Index | None:
    """El índice de X, si lo tiene."""
    return X.index if isinstance(X, pd.DataFrame) else None


def read_target(y: Any) -> np.ndarray:
    """La respuesta de una regresión, como vector de ``float``."""
    with spanish_errors():
        cells = pd.Series(column_or_1d(np.array(y, dtype=object) if isinstance(y, list) else np.asarray(y)), name="y")
    values = as_numbers(cells)
    check_magnitude(values, "La etiqueta")
    with spanish_errors():
        return check_array(values, ensure_2d=False, input_name="y")
