"""Máquinas de Boltzmann restringidas y redes neuronales bayesianas: la biblioteca del libro.

Cada nombre se carga la primera vez que se usa, así que las fórmulas no esperan a pandas ni a scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rbmlib import datasets
from rbmlib.errors import ColumnWarning, DataError
from rbmlib.rbm.model import RBM

_HOMES = {
    "BayesianNeuralNetwork": "rbmlib.models",
    "BayesianNeuralRegressor": "rbmlib.models",
    "BayesianRegularizedNetwork": "rbmlib.models",
    "ConvergenceError": "rbmlib.bnn.sampling",
    "Formatted": "rbmlib.tables.reading",
    "RBMFeatures": "rbmlib.models",
    "RestrictedBoltzmannMachine": "rbmlib.models",
    "Schema": "rbmlib.tables.schema",
    "create_rbm_visualizations": "rbmlib.plots.diagnostics",
    "load_model": "rbmlib.models",
    "read_table": "rbmlib.tables.reading",
    "render_rbm_module": "rbmlab",
}
__all__ = ["RBM", "ColumnWarning", "DataError", "datasets", *_HOMES]

if TYPE_CHECKING:  # para los editores y para mypy
    from rbmlib.bnn.sampling import ConvergenceError
    from rbmlib.models import (
        BayesianNeuralNetwork,
        BayesianNeuralRegressor,
        BayesianRegularizedNetwork,
        RBMFeatures,
        RestrictedBoltzmannMachine,
        load_model,
    )
    from rbmlib.plots.diagnostics import create_rbm_visualizations
    from rbmlib.tables.reading import Formatted, read_table
    from rbmlib.tables.schema import Schema


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"rbmlib no tiene el nombre «{name}».")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
