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

STATES_AT_ONCE = 2**12
VALUES_AT_ONCE = 2**20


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
    size = min(STATES_AT_ONCE, 1 + VALUES_AT_ONCE // rbm.n_visible)
    partial_sums = []
    for block in blocks(n_terms, size):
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
    slices = Groups(rbm.n_levels).slices
    field = rbm.b + v @ rbm.W
    total = np.zeros(len(v))
    chosen = rng.integers(len(slices), size=len(v)) if rng else None
    if chosen is not None and (rbm.n_levels == 2).all():  # todas las filas a la vez
        change = (np.array([[0], [1]]) - v[np.arange(len(v)), chosen]).astype(field.dtype)
        return total + len(slices) * _log_conditional(field, change[..., None] * rbm.W[chosen], change * rbm.a[chosen])
    for variable, (units, n_levels) in enumerate(zip(slices, rbm.n_levels, strict=True)):
        rows = np.arange(len(v)) if chosen is None else np.flatnonzero(chosen == variable)
        levels = indicators(np.arange(n_levels), n_levels).astype(field.dtype)
        W, a = rbm.W[units], rbm.a[units]
        for block in blocks(len(rows), VALUES_AT_ONCE // (n_levels * rbm.n_hidden)):
            some = rows[block]
            field_change = (levels @ W)[:, None] - v[some, units] @ W
            bias_change = (levels @ a)[:, None] - v[some, units] @ a
            total[some] += _log_conditional(field[some], field_change, bias_change)
    return total if chosen is None else len(slices) * total


def _log_conditional(field: np.ndarray, field_change: np.ndarray, bias_change: np.ndarray) -> np.ndarray:
    """−log Σ exp(F(v) − F(v′)), con un v′ por nivel de la variable. Se dan los cambios de Wᵀv y de aᵀv."""
    drop = bias_change + (softplus(field + field_change) - softplus(field)).sum(axis=-1)
    return -np.logaddexp.reduce(drop, axis=0)


def reconstruction_error(rbm: RBM, v: np.ndarray) -> float:
    """Error cuadrático medio entre v y su reconstrucción."""
    return float(np.mean((v - rbm.reconstruct(v)) ** 2))
