"""Lo que ``RestrictedBoltzmannMachine`` decide por su cuenta: el muestreador, la duración y el decaimiento."""

import numpy as np

from rbmlib.rbm.groups import Groups
from rbmlib.rbm.model import RBM
from rbmlib.rbm.samplers import ContrastiveDivergence, PersistentChains, Sampler, WeightedChains
from rbmlib.rbm.smoothing import Smoother
from rbmlib.rbm.training import WEIGHT_DECAY, TunedOptimizer

TEXTBOOK_EPOCHS, TEXTBOOK_STEPS, TEXTBOOK_RATE = 100, 5, 0.01
N_UPDATES, MIN_EPOCHS, MAX_EPOCHS = 5000, 10, 500
N_CHAINS, WEIGHTED_STEPS, WEIGHTED_RATE = 128, 3, 0.02
SMOOTH_PRIOR, LEVEL_PRIOR, MAX_DECAY = 1e-3, 3.0, 0.01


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


def make_optimizer(data: np.ndarray, groups: Groups, runs: list[np.ndarray], n_updates: int) -> TunedOptimizer:
    """Adam, con pesos suaves en cada serie de tramos de ``runs``.

    Los pesos de un grupo decaen más cuantas menos filas hay: 3 / filas los de un nivel suelto, y 0.001 · visibles /
    filas los de un tramo, que se apoya en sus vecinos.
    """
    decay = np.where(groups.n_levels[groups.owner] > 2, max(WEIGHT_DECAY, LEVEL_PRIOR / len(data)), WEIGHT_DECAY)
    for run in runs:
        decay[run] = SMOOTH_PRIOR * data.shape[1] / len(data)
    return TunedOptimizer(
        data.mean(axis=0, dtype=np.float32),
        n_updates,
        decay.clip(max=MAX_DECAY)[:, None].astype(np.float32),
        Smoother(runs),
    )
