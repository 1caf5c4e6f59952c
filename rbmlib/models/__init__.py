"""Los cinco estimadores: unen las fórmulas con las tablas, y se guardan en un archivo."""

from typing import Any

from rbmlib.models import storage
from rbmlib.models.brnn import BayesianRegularizedNetwork
from rbmlib.models.classifier import BayesianNeuralNetwork
from rbmlib.models.features import RBMFeatures
from rbmlib.models.machine import RestrictedBoltzmannMachine
from rbmlib.models.regressor import BayesianNeuralRegressor

MODELS = (
    RestrictedBoltzmannMachine,
    RBMFeatures,
    BayesianNeuralNetwork,
    BayesianNeuralRegressor,
    BayesianRegularizedNetwork,
)


def load_model(filepath: storage.Source) -> Any:
    """El modelo que guardó ``save_model``, sea de la clase que sea. Acepta una ruta o un archivo binario abierto."""
    return storage.load(filepath, {model.KIND: model._rebuild for model in MODELS})
