"""La RBM como transformador de scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from rbmlib.models.machine import RestrictedBoltzmannMachine
from rbmlib.models.validation import TableEstimator, check_columns, check_fitted
from rbmlib.tables.values import as_table


def feature_names(n_hidden: int) -> list[str]:
    """Los nombres de las características: RBM_H1, RBM_H2, …"""
    return [f"RBM_H{j + 1}" for j in range(n_hidden)]


class RBMFeatures(TransformerMixin, TableEstimator):
    """Convierte cada fila en sus probabilidades ocultas, dentro de un ``Pipeline`` (capítulo 7).

    Los ajustes son los de ``RestrictedBoltzmannMachine``. Entrena con todas las filas, sin apartar ninguna, y
    deja la máquina en ``machine_``.

    >>> from rbmlib.datasets import bars_and_stripes
    >>> features = RBMFeatures(n_hidden=3, random_state=0).set_output(transform="pandas")
    >>> features.fit_transform(bars_and_stripes(3)).columns.tolist()
    ['RBM_H1', 'RBM_H2', 'RBM_H3']
    """

    def __init__(
        self,
        n_hidden: int = 100,
        learning_rate: float | None = None,
        n_epochs: int | None = None,
        batch_size: int = 64,
        k_cd: int | None = None,
        random_state: int | None = None,
        *,
        persistent: bool = True,
        weighted: bool | None = None,
        optimizer: str = "adam",
        encoding: str = "auto",
    ) -> None:
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.batch_size = batch_size
        self.k_cd = k_cd
        self.random_state = random_state
        self.persistent = persistent
        self.weighted = weighted
        self.optimizer = optimizer
        self.encoding = encoding

    def fit(self, X: Any, y: Any = None) -> Self:
        """Entrena la RBM con X, de forma (filas, columnas). No mira ``y``."""
        machine = RestrictedBoltzmannMachine(**self.get_params())
        machine.fit(X, validation_split=0, verbose=False)
        check_columns(self, X, as_table(X), reset=True)
        self.machine_ = machine
        return self

    def transform(self, X: Any) -> np.ndarray:
        """p(hⱼ = 1 dado v) para cada fila: forma (filas, ocultas)."""
        check_fitted(self, "machine_")
        if not self.machine_.encoder_.schema.finds_by_name(X):
            check_columns(self, X, as_table(X), reset=False)
        return self.machine_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Los nombres de las columnas de ``transform``."""
        check_fitted(self, "machine_")
        return np.array(feature_names(self.machine_.model_.n_hidden), dtype=object)
