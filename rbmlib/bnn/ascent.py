"""El gradiente por minilotes y el ascenso que comparten las aproximaciones de la posterior (capítulo 14)."""

import numpy as np

from rbmlib.adam import Adam
from rbmlib.bnn.posterior import Posterior
from rbmlib.markov import Field


def minibatch_gradient(posterior: Posterior, batch_size: int | None, rng: np.random.Generator) -> Field:
    """Un estimador insesgado de ``posterior.gradient``: cada llamada sortea sus filas. Con ``None``, las usa todas."""
    if batch_size is None:
        return posterior.gradient
    n_rows = len(posterior.X)
    if not 1 <= batch_size <= n_rows:
        raise ValueError(f"batch_size debe estar entre 1 y las {n_rows} filas de los datos; se recibió {batch_size}.")

    def gradient(theta: np.ndarray) -> np.ndarray:
        batch = posterior.on_rows(rng.choice(n_rows, batch_size, replace=False))
        weight = posterior.power * n_rows / batch_size
        return weight * batch.likelihood_gradient(theta) + posterior.prior.gradient(theta)

    return gradient


def climb(gradient: Field, start: np.ndarray, n_steps: int, learning_rate: float) -> np.ndarray:
    """Sube desde ``start`` con Adam. La tasa baja hasta cero, para que el ruido del gradiente se apague."""
    if n_steps < 1 or not learning_rate > 0:
        raise ValueError(f"n_steps y learning_rate deben ser positivos; se recibieron {n_steps} y {learning_rate}.")
    point = start.copy()
    adam = Adam()
    for step in range(1, n_steps + 1):
        point += learning_rate * (1 - step / n_steps) * adam.direction(gradient(point))
    return point
