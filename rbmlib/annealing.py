"""Muestreo por importancia con recocido (AIS): el mismo cálculo da la Z de una RBM y la evidencia de una red."""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from rbmlib.boltzmann import Estimate
from rbmlib.numerics import log_sum_exp, sigmoid, softmax

MIN_EFFECTIVE_CHAINS = 10


def anneal(
    log_density: Callable[[np.ndarray, float], np.ndarray],
    transition: Callable[[np.ndarray, float], np.ndarray],
    start: np.ndarray,
    schedule: np.ndarray,
) -> np.ndarray:
    """El log-peso de cada cadena. La media de los pesos estima Z₁ / Z₀ sin sesgo (capítulo 6).

    ``schedule`` son los valores de λ, de 0 a 1, y ``start``, de forma (cadenas, dimensión), muestras exactas
    de λ = 0. ``log_density(x, λ)`` no necesita estar normalizada. ``transition(x, λ)`` devuelve nuevos estados
    y deja invariante la distribución de ese λ.
    """
    x = start
    log_weights = np.zeros(len(start))
    for previous, current in pairwise(schedule.tolist()):
        log_weights += log_density(x, current) - log_density(x, previous)
        x = transition(x, current)
    return log_weights


def normalized(log_weights: np.ndarray) -> np.ndarray:
    """Los pesos, divididos por su suma."""
    return softmax(np.asarray(log_weights))


def effective_size(log_weights: np.ndarray) -> float:
    """(Σ pesos)² / Σ pesos²: cuántas cadenas cuentan de verdad en la media."""
    return float(1 / np.sum(normalized(log_weights) ** 2))


def resample(log_weights: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """Remuestreo sistemático: n índices, en orden. Cada uno sale n veces su peso, redondeado arriba o abajo.

    ``log_weights`` es (..., cadenas), y el resultado, (..., n).
    """
    cumulative = normalized(log_weights.astype(float)).cumsum(axis=-1)
    passed = np.floor(n * cumulative / cumulative[..., -1:] + rng.random((*cumulative.shape[:-1], 1))).clip(0, n)
    passed[..., -1] = n
    copies = np.diff(passed.astype(int), prepend=0)
    return np.repeat(np.arange(copies.size) % copies.shape[-1], copies.ravel()).reshape(*copies.shape[:-1], n)


def log_mean_weight(log_weights: np.ndarray, log_z0: float = 0.0) -> Estimate:
    """El ``Estimate`` de log Z₁ = log Z₀ + log(media de los pesos), con el error estándar (6.14)."""
    n_chains = len(log_weights)
    effective = effective_size(log_weights)
    _check_effective(effective, n_chains)
    value = log_z0 + log_sum_exp(np.asarray(log_weights)) - np.log(n_chains)
    return Estimate(float(value), float(np.sqrt(max(n_chains / effective - 1, 0) / (n_chains - 1))))


def bridge(forward: np.ndarray, backward: np.ndarray, log_z0: float = 0.0) -> Estimate:
    """El ``Estimate`` de log Z₁ con los log-pesos de un recocido de ida y de otro de vuelta, de igual tamaño.

    Es el método de Bennett: c = log(Z₁ / Z₀) cumple Σ σ(ida − c) = Σ σ(vuelta + c). La vuelta parte de muestras de
    λ = 1, y con ellas cuenta las modas que la ida no encuentra.
    """
    from scipy.optimize import brentq

    n_chains = len(forward)
    both = np.concatenate([forward, -backward])
    c = brentq(lambda c: sigmoid(both - c).sum() - n_chains, both.min() - 1, both.max() + 1)
    overlap = np.sum(sigmoid(both - c) * sigmoid(c - both))
    _check_effective(2 * overlap, n_chains)
    return Estimate(float(log_z0 + c), float(np.sqrt(max(1 / max(overlap, 1e-12) - 2 / n_chains, 0))))


def _check_effective(effective: float, n_chains: int) -> None:
    if effective < min(MIN_EFFECTIVE_CHAINS, n_chains / 2):
        warnings.warn(
            f"Solo {effective:.1f} de las {n_chains} cadenas cuentan en la estimación: es probable que se "
            "quede corta, y por más de lo que dice su error. Aumenta n_steps.",
            RuntimeWarning,
            stacklevel=3,
        )
