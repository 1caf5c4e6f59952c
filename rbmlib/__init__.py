"""Máquinas de Boltzmann restringidas y redes neuronales bayesianas: la biblioteca del libro."""

from collections.abc import Iterable
from typing import Any

from rbmlib import datasets
from rbmlib.bnn.sampling import ConvergenceError
from rbmlib.models.brnn import BayesianRegularizedNetwork
from rbmlib.models.classifier import BayesianNeuralNetwork
from rbmlib.models.features import RBMFeatures
from rbmlib.models.machine import RestrictedBoltzmannMachine
from rbmlib.models.regressor import BayesianNeuralRegressor
from rbmlib.rbm.model import RBM
from rbmlib.tables.reading import Formatted, read_table
from rbmlib.tables.schema import Schema

__all__ = [
    "RBM",
    "BayesianNeuralNetwork",
    "BayesianNeuralRegressor",
    "BayesianRegularizedNetwork",
    "ConvergenceError",
    "Formatted",
    "RBMFeatures",
    "RestrictedBoltzmannMachine",
    "Schema",
    "create_rbm_visualizations",
    "datasets",
    "read_table",
    "render_rbm_module",
]


def create_rbm_visualizations(
    rbm: RestrictedBoltzmannMachine | RBMFeatures, X_original: Any, feature_names: Iterable[str] | None = None
) -> dict[str, Any]:
    """Cuatro figuras de Plotly sobre una RBM entrenada y una tabla en sus unidades originales (capítulo 7).

    Las claves son ``learning_curve``, ``weights_heatmap``, ``activations_dist`` y ``reconstruction_comparison``.
    ``feature_names`` rotula las columnas de un arreglo.
    """
    from rbmlib.plots.diagnostics import rbm_figures  # importar rbmlib no carga Plotly

    return rbm_figures(getattr(rbm, "machine_", rbm), X_original, feature_names)


def render_rbm_module(table: Any = None) -> None:
    """Dibuja la página de la RBM del laboratorio dentro de cualquier aplicación de Streamlit.

    Con ``table``, un DataFrame, trabaja sobre esa tabla; sin ella, ofrece los datos del libro y subir un archivo.
    """
    from rbmlab import require_streamlit

    require_streamlit()
    from rbmlab.app import embedded_rbm  # importar rbmlib no carga Streamlit

    embedded_rbm(table)
