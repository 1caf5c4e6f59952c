"""Lo que ``RestrictedBoltzmannMachine`` decide por su cuenta: el muestreador, la duración y el decaimiento."""

import numpy as np

from rbmlib.rbm.groups import Groups
from rbmlib.rbm.model import RBM
from rbmlib.rbm.samplers import ContrastiveDivergence, PersistentChains, Sampler, WeightedChains
from rbmlib.rbm.smoothing import Smoother
from rbmlib.rbm.training import WEIGHT_DECAY, TunedOptimizer

TEXTBOOK_EPOCHS, TEXTBOOK_STEPS = 100, 5
N_UPDATES, MIN_EPOCHS, MAX_EPOCHS = 5000, 10, 500
N_CHAINS, WEIGHTED_STEPS = 256, 2
SMOOTH_DECAY = 1e-4
LEVEL_PRIOR = 3.0


def default_epochs(n_batches: int, weighted: bool) -> int:
    """Con cadenas con pesos, las épocas que suman unas 5000 actualizaciones, entre 10 y 500; sin ellas, 100."""
    return int(np.clip(np.ceil(N_UPDATES / n_batches), MIN_EPOCHS, MAX_EPOCHS)) if weighted else TEXTBOOK_EPOCHS


def make_sampler(
    rbm: RBM,
    data: np.ndarray,
    rng: np.random.Generator,
    k: int | None,
    batch_size: int,
    persistent: bool,
    weighted: bool,
) -> Sampler:
    """Las cadenas con pesos, PCD o CD."""
    if weighted:
        return WeightedChains(rbm, max(N_CHAINS, batch_size), k or WEIGHTED_STEPS, rng)
    if persistent:
        return PersistentChains(data[rng.integers(len(data), size=batch_size)], k or TEXTBOOK_STEPS)
    return ContrastiveDivergence(k or TEXTBOOK_STEPS)


def make_optimizer(data: np.ndarray, groups: Groups, runs: list[slice], n_updates: int) -> TunedOptimizer:
    """Adam, con pesos suaves en cada serie de tramos de ``runs``.

    Los niveles de un grupo que no tienen vecinos en que apoyarse decaen más cuantas menos filas hay.
    """
    decay = np.where(groups.n_levels[groups.owner] > 2, max(WEIGHT_DECAY, LEVEL_PRIOR / len(data)), WEIGHT_DECAY)
    for run in runs:
        decay[run] = SMOOTH_DECAY
    return TunedOptimizer(
        data.mean(axis=0, dtype=np.float32), n_updates, decay[:, None].astype(np.float32), Smoother(runs)
    )
