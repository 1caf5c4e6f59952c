"""Medidas de una RBM: log Z, log-verosimilitud, pseudoverosimilitud y error de reconstrucción (capítulo 6).

En todas, ``v`` tiene forma (filas, visibles).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import prod

import numpy as np

from rbmlib.annealing import anneal, bridge, log_mean_weight
from rbmlib.boltzmann import MAX_EXACT_UNITS, Estimate, binary_states
from rbmlib.numerics import blocks, log_sum_exp, softplus
from rbmlib.rbm.groups import Groups, indicators
from rbmlib.rbm.model import RBM

VALUES_AT_ONCE = 2**18


def n_exact_terms(rbm: RBM) -> int:
    """Los términos de la suma exacta de Z: los estados de la capa que tenga menos."""
    return min(prod(rbm.n_levels.tolist()), 2**rbm.n_hidden)


def log_partition(rbm: RBM) -> float:
    """log Z exacto. Enumera una capa, de hasta 2²⁵ estados, y suma la otra con su energía libre."""
    n_terms = n_exact_terms(rbm)
    if n_terms > 2**MAX_EXACT_UNITS:
        raise ValueError(
            f"La suma exacta de Z pasa del límite de 2^{MAX_EXACT_UNITS} términos. Estímala con annealed_log_partition."
        )
    partial_sums = []
    for block in blocks(n_terms, VALUES_AT_ONCE // max(rbm.W.shape)):
        if n_terms == 2**rbm.n_hidden:
            energies = rbm.hidden_free_energy(binary_states(rbm.n_hidden, block.start, block.stop))
        else:
            energies = rbm.free_energy(_numbered_states(rbm.n_levels, np.arange(*block.indices(n_terms))))
        partial_sums.append(log_sum_exp(-energies))
    return float(np.logaddexp.reduce(partial_sums))


def _numbered_states(n_levels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    places = np.cumprod(n_levels) // n_levels
    units = [indicators(numbers // place % n, n) for place, n in zip(places, n_levels, strict=True)]
    return np.hstack(units, dtype=float)


def annealing_path(rbm: RBM, base_biases: np.ndarray) -> Callable[[float], RBM]:
    """Una función que da la RBM de cada λ: en 0, unidades independientes con ``base_biases``; en 1, ``rbm``."""
    return lambda lam: replace(rbm, W=lam * rbm.W, a=lam * rbm.a + (1 - lam) * base_biases, b=lam * rbm.b)


def annealed_log_partition(
    rbm: RBM, base_biases: np.ndarray, rng: np.random.Generator, n_steps: int = 4000, n_chains: int = 200
) -> Estimate:
    """log Z por recocido, como ``Estimate``. ``base_biases``, (visibles,), suele venir de ``frequency_biases``."""
    at = annealing_path(rbm, base_biases)
    start = at(0.0).sample_visible(np.zeros((n_chains, rbm.n_hidden)), rng)
    return log_mean_weight(_log_weights(at, start, np.linspace(0, 1, n_steps + 1), rng), _base_log_partition(at(0.0)))


def bridged_log_partition(
    rbm: RBM, base_biases: np.ndarray, samples: np.ndarray, rng: np.random.Generator, n_steps: int = 1000
) -> Estimate:
    """log Z por recocido de ida y vuelta, como ``Estimate``. ``samples``, (cadenas, visibles), siguen p(v)."""
    at = annealing_path(rbm, base_biases)
    schedule = np.linspace(0, 1, n_steps + 1)
    start = at(0.0).sample_visible(np.zeros((len(samples), rbm.n_hidden), rbm.W.dtype), rng)
    forward = _log_weights(at, start, schedule, rng)
    backward = _log_weights(at, samples, schedule[::-1], rng)
    return bridge(forward, backward, _base_log_partition(at(0.0)))


def _log_weights(
    at: Callable[[float], RBM], v: np.ndarray, schedule: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    at = lru_cache(2)(at)
    return anneal(lambda v, lam: -at(lam).free_energy(v), lambda v, lam: at(lam).gibbs_step(v, rng), v, schedule)


def _base_log_partition(base: RBM) -> float:
    """En λ = 0 todos los estados ocultos pesan lo mismo."""
    return float(base.n_hidden * np.log(2) - base.hidden_free_energy(np.zeros(base.n_hidden)))


def log_likelihood(rbm: RBM, v: np.ndarray) -> np.ndarray:
    """log p(v) = −F(v) − log Z, exacta y en nats: un valor por fila."""
    return -rbm.free_energy(v) - log_partition(rbm)


def pseudo_log_likelihood(rbm: RBM, v: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
    """Σᵢ log p(variable i dadas las demás), que no necesita Z: un valor por fila.

    Con ``rng`` estima la suma sin sesgo a partir de un solo término por fila, elegido al azar.
    """
    n_variables = len(rbm.n_levels)
    if rng:
        return n_variables * _log_conditional(rbm, v, rng.integers(n_variables, size=len(v)))
    return np.sum([_log_conditional(rbm, v, np.full(len(v), i)) for i in range(n_variables)], axis=0)


def _log_conditional(rbm: RBM, v: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """log p(la variable ``chosen`` de cada fila dadas las demás): −F(v) − log Σ exp(−F(v′)), con un v′ por nivel."""
    groups = Groups(rbm.n_levels)
    others = v * (groups.owner != chosen[:, None])
    field = rbm.b + others @ rbm.W
    total = np.where(groups.n_levels[chosen] == 2, softplus(field).sum(axis=1), -np.inf)  # el nivel «apagada»
    n_units = np.bincount(groups.owner)[chosen]
    for level in range(n_units.max()):
        rows = level < n_units
        unit = groups.starts[chosen[rows]] + level
        total[rows] = np.logaddexp(total[rows], rbm.a[unit] + softplus(field[rows] + rbm.W[unit]).sum(axis=1))
    return -rbm.free_energy(v) - others @ rbm.a - total


def reconstruction_error(rbm: RBM, v: np.ndarray) -> float:
    """Error cuadrático medio entre v y su reconstrucción."""
    return float(np.mean((v - rbm.reconstruct(v)) ** 2))
