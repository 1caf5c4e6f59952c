"""Herramientas para cadenas de Markov que no dependen del modelo (capítulo 2)."""

from collections.abc import Callable

import numpy as np

Field = Callable[[np.ndarray], np.ndarray]  # una función de muchos estados a la vez, como una densidad o su gradiente
Report = Callable[[str, int, int], None]  # a quién avisa una corrida de su avance: (etapa, hechos, total)


def metropolis(
    log_density: Field,
    propose: Callable[[np.ndarray, np.random.Generator], np.ndarray],
    start: np.ndarray,
    n_steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Avanza cadenas de Metropolis independientes y devuelve sus estados: (pasos, cadenas, dimensión).

    ``start`` tiene forma (cadenas, dimensión). ``log_density`` da, salvo una constante, un valor por cadena.
    ``propose(x, rng)`` debe ser simétrica y devolver un arreglo nuevo, sin modificar ``x``.
    """
    x = np.asarray(start, dtype=float)
    log_p = log_density(x)
    chain = np.empty((n_steps, *x.shape))
    for step in range(n_steps):
        proposal = propose(x, rng)
        log_p_proposal = log_density(proposal)
        accepted = np.log(rng.random(len(x))) < log_p_proposal - log_p
        chain[step] = x = np.where(accepted[:, None], proposal, x)
        log_p = np.where(accepted, log_p_proposal, log_p)
    return chain


def relaxation_time(matrix: np.ndarray) -> float:
    """1 / (1 − μ), donde μ es el mayor módulo de los autovalores de la matriz de transición, apartado el 1."""
    return float(1 / (1 - np.sort(np.abs(np.linalg.eigvals(matrix)))[-2]))


def total_variation(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Distancia de variación total, ½ Σ abs(p − q), entre distribuciones dispuestas en el último eje."""
    return np.abs(p - q).sum(axis=-1) / 2
