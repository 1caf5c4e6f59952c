"""Los ajustes de una RBM, y lo que decide por su cuenta: el muestreador, la duración y el decaimiento."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from math import ceil

import numpy as np

from rbmlib.arguments import check_choice, check_count, check_positive
from rbmlib.models.base import Model
from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.model import RBM
from rbmlib.rbm.prior import cauchy_decay
from rbmlib.rbm.samplers import N_SNAPSHOTS, ContrastiveDivergence, PersistentChains, Sampler, WeightedChains
from rbmlib.rbm.smoothing import Smoother
from rbmlib.rbm.training import WEIGHT_DECAY, TunedOptimizer

N_UPDATES, MIN_EPOCHS, MAX_EPOCHS = 5000, 10, 500
N_CHAINS = 128


@dataclass(eq=False, repr=False)
class Recipe(Model):
    """La base de ``RestrictedBoltzmannMachine``, que describe estos ajustes, y de ``RBMFeatures``."""

    n_hidden: int = 100
    learning_rate: float | None = None
    n_epochs: int | None = None
    batch_size: int = 64
    k_cd: int | None = None
    random_state: int | None = None
    _: KW_ONLY
    persistent: bool = True
    weighted: bool | None = None
    optimizer: str = "adam"
    encoding: str = "auto"

    def _check_settings(self) -> None:
        check_count("n_hidden", self.n_hidden)
        check_count("batch_size", self.batch_size)
        check_count("n_epochs", self.n_epochs, optional=True)
        check_count("k_cd", self.k_cd, optional=True)
        if self.learning_rate is not None:
            check_positive("learning_rate", self.learning_rate)
        check_choice("persistent", self.persistent, (True, False))
        check_choice("weighted", self.weighted, (None, True, False) if self.persistent else (None, False))
        check_choice("optimizer", self.optimizer, ("adam", "sgd"))
        check_choice("encoding", self.encoding, ("auto", "minmax"))

    def _plan(self, rbm: RBM, data: np.ndarray, n_batches: int, rng: np.random.Generator) -> tuple[Sampler, float, int]:
        """El muestreador, la tasa y las épocas. Las cadenas con pesos recuerdan el último cuarto del entrenamiento."""
        weighted = self.weighted
        if weighted is None:
            weighted = self.persistent and self.optimizer == "adam"
        sampler: Sampler
        if weighted:
            n_epochs = self.n_epochs or min(max(ceil(N_UPDATES / n_batches), MIN_EPOCHS), MAX_EPOCHS)
            period = n_epochs * n_batches // (4 * N_SNAPSHOTS)
            sampler = WeightedChains(rbm, max(N_CHAINS, self.batch_size), self.k_cd or 3, rng, memory_period=period)
            return sampler, self.learning_rate or 0.02, n_epochs
        if self.persistent:
            sampler = PersistentChains(rng.choice(data, self.batch_size), self.k_cd or 5)
        else:
            sampler = ContrastiveDivergence(self.k_cd or 5)
        return sampler, self.learning_rate or 0.01, self.n_epochs or 100


def tuned_optimizer(data: np.ndarray, encoder: Encoder, n_updates: int) -> TunedOptimizer:
    """Adam, con pesos suaves en cada serie de tramos. Si hay grupos softmax, el decaimiento se adapta a los pesos."""
    groups = encoder.groups
    decay = WEIGHT_DECAY if groups.binary.all() else partial(cauchy_decay, groups=groups, n_rows=len(data))
    return TunedOptimizer(data.mean(axis=0, dtype=np.float32), n_updates, decay, Smoother(encoder.ordered_units()))
