"""Lo que ``RestrictedBoltzmannMachine`` decide por su cuenta: el muestreador, la duración y el decaimiento."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from rbmlib.rbm.groups import Groups
from rbmlib.rbm.model import RBM
from rbmlib.rbm.samplers import N_SNAPSHOTS, ContrastiveDivergence, PersistentChains, Sampler, WeightedChains
from rbmlib.rbm.smoothing import Smoother
from rbmlib.rbm.training import WEIGHT_DECAY, TunedOptimizer, train

N_UPDATES, MIN_EPOCHS, MAX_EPOCHS = 5000, 10, 500
N_CHAINS = 128
SMOOTH_PRIOR, LEVEL_PRIOR, MAX_DECAY = 1e-3, 3.0, 0.01


@dataclass(frozen=True)
class Recipe:
    """Los ajustes de un entrenamiento, ya sin ninguno por decidir."""

    learning_rate: float
    n_epochs: int
    n_updates: int
    batch_size: int
    k: int
    persistent: bool
    weighted: bool

    @classmethod
    def of(cls, settings: Any, n_rows: int) -> "Recipe":
        """Completa los ajustes que una ``RestrictedBoltzmannMachine`` dejó en ``None``."""
        weighted = settings.persistent and (
            settings.optimizer == "adam" if settings.weighted is None else settings.weighted
        )
        n_batches = ceil(n_rows / settings.batch_size)
        enough = min(max(ceil(N_UPDATES / n_batches), MIN_EPOCHS), MAX_EPOCHS)
        rate, n_epochs, k = (0.02, enough, 3) if weighted else (0.01, 100, 5)
        rate, n_epochs, k = float(settings.learning_rate or rate), settings.n_epochs or n_epochs, settings.k_cd or k
        return cls(rate, n_epochs, n_epochs * n_batches, settings.batch_size, k, settings.persistent, weighted)

    def sampler(self, rbm: RBM, data: np.ndarray, rng: np.random.Generator) -> Sampler:
        """Las cadenas con pesos, que recuerdan el último cuarto del entrenamiento, PCD o CD."""
        if self.weighted:
            n_chains, period = max(N_CHAINS, self.batch_size), self.n_updates // (4 * N_SNAPSHOTS)
            return WeightedChains(rbm, n_chains, self.k, rng, memory_period=period)
        if self.persistent:
            return PersistentChains(data[rng.integers(len(data), size=self.batch_size)], self.k)
        return ContrastiveDivergence(self.k)

    def optimizer(self, data: np.ndarray, groups: Groups, runs: list[np.ndarray]) -> TunedOptimizer:
        """Adam, con pesos suaves en cada serie de tramos de ``runs``.

        Los pesos de un grupo decaen más cuantas menos filas hay. Los de un nivel suelto, máx(3, grupos sueltos / 4) /
        filas; los de un tramo, que se apoya en sus vecinos, 0.001 · visibles / filas.
        """
        prior = max(LEVEL_PRIOR, (np.sum(groups.n_levels > 2) - len(runs)) / 4)
        decay = np.where(groups.n_levels[groups.owner] > 2, max(WEIGHT_DECAY, prior / len(data)), WEIGHT_DECAY)
        for run in runs:
            decay[run] = SMOOTH_PRIOR * data.shape[1] / len(data)
        decay = decay.clip(max=MAX_DECAY)[:, None].astype(np.float32)
        return TunedOptimizer(data.mean(axis=0, dtype=np.float32), self.n_updates, decay, Smoother(runs))

    def epochs(
        self, rbm: RBM, data: np.ndarray, sampler: Sampler, rng: np.random.Generator, optimizer: TunedOptimizer | None
    ) -> Iterator[RBM]:
        """``train``, con estos ajustes."""
        rate, size = self.learning_rate, self.batch_size
        return train(
            rbm, data, sampler, rng, learning_rate=rate, n_epochs=self.n_epochs, batch_size=size, optimizer=optimizer
        )
