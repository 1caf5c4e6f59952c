"""Muestreo por importancia con recocido (AIS): el mismo cálculo da la Z de una RBM y la evidencia de una red."""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import logsumexp, softmax

from rbmlib.boltzmann import Estimate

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
    x, log_weights = start, np.zeros(len(start))
    for previous, current in pairwise(schedule.tolist()):
        log_weights += log_density(x, current) - log_density(x, previous)
        x = transition(x, current)
    return log_weights


def effective_size(log_weights: np.ndarray) -> float:
    """(Σ pesos)² / Σ pesos²: cuántas cadenas cuentan de verdad en la media."""
    return float(1 / np.sum(softmax(log_weights) ** 2))


def log_mean_weight(log_weights: np.ndarray, log_z0: float = 0.0) -> Estimate:
    """El ``Estimate`` de log Z₁ = log Z₀ + log(media de los pesos), con el error estándar (6.14)."""
    n_chains, effective = len(log_weights), effective_size(log_weights)
    if effective < min(MIN_EFFECTIVE_CHAINS, n_chains / 2):
        warnings.warn(
            f"Solo {effective:.1f} de las {n_chains} cadenas cuentan en la estimación: es probable que se "
            "quede corta, y por más de lo que dice su error. Aumenta n_steps.",
            RuntimeWarning,
            stacklevel=2,
        )
    value = log_z0 + logsumexp(log_weights) - np.log(n_chains)
    return Estimate(float(value), float(np.sqrt(max(n_chains / effective - 1, 0) / (n_chains - 1))))
