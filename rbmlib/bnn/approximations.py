"""Cuatro sustitutos de HMC, más baratos y sin su garantía (capítulo 14). El de Laplace está en ``gauss_newton``.

Dan pesos de forma (redes, pesos); ``variational``, una distribución de la que sortearlos. Con ``batch_size``, cada
paso mira solo ese número de filas. En un problema grande, conviene bajar ``learning_rate``, y que ``start`` y ``X``
sean ``float32``.
"""

from dataclasses import dataclass

import numpy as np

from rbmlib.bnn.ascent import climb, minibatch_gradient
from rbmlib.bnn.posterior import Posterior

INITIAL_SCALE = 0.01


@dataclass(frozen=True, eq=False)
class MeanField:
    """Una normal independiente para cada peso. ``mean`` y ``scale``, su desviación típica, son (pesos,)."""

    mean: np.ndarray
    scale: np.ndarray

    def sample(self, n_draws: int, rng: np.random.Generator) -> np.ndarray:
        """Muestras de forma (redes, pesos)."""
        return self.mean + self.scale * rng.standard_normal((n_draws, len(self.mean)), self.mean.dtype)

    def entropy(self) -> float:
        """H[q], en nats."""
        return float(np.log(np.sqrt(2 * np.pi * np.e) * self.scale).sum())


def elbo(posterior: Posterior, q: MeanField, n_draws: int, rng: np.random.Generator) -> float:
    """La cota inferior de la log-evidencia, H[q] menos la energía media, que se estima con ``n_draws`` muestras."""
    return float(posterior.log_density(q.sample(n_draws, rng)).mean()) + q.entropy()


def variational(
    posterior: Posterior,
    start: np.ndarray,
    rng: np.random.Generator,
    *,
    n_steps: int = 5000,
    learning_rate: float = 0.03,
    n_draws: int = 8,
    batch_size: int | None = None,
) -> MeanField:
    """Sube la ELBO desde la media ``start``, (pesos,), con ``n_draws`` muestras reparametrizadas en cada paso."""
    gradient = minibatch_gradient(posterior, batch_size, rng)

    def elbo_gradient(parameters: np.ndarray) -> np.ndarray:
        mean, log_scale = parameters
        shift = np.exp(log_scale) * rng.standard_normal((n_draws, len(mean)), mean.dtype)
        g = gradient(mean + shift)
        return np.stack([g.mean(axis=0), (g * shift).mean(axis=0) + 1])

    narrow = np.stack([start, np.full_like(start, np.log(INITIAL_SCALE))])
    mean, log_scale = climb(elbo_gradient, narrow, n_steps, learning_rate)
    return MeanField(mean, np.exp(log_scale))


def ensemble(
    posterior: Posterior,
    start: np.ndarray,
    rng: np.random.Generator,
    *,
    n_steps: int = 5000,
    learning_rate: float = 0.2,
    batch_size: int | None = None,
) -> np.ndarray:
    """Lleva cada fila de ``start``, (redes, pesos), hacia un máximo de la posterior. Con una sola fila, es el MAP."""
    return climb(minibatch_gradient(posterior, batch_size, rng), start, n_steps, learning_rate)


def dropout(
    posterior: Posterior,
    start: np.ndarray,
    rng: np.random.Generator,
    *,
    drop: float = 0.1,
    n_networks: int = 1000,
    n_steps: int = 5000,
    learning_rate: float = 0.1,
    n_draws: int = 8,
    batch_size: int | None = None,
) -> np.ndarray:
    """``n_networks`` copias de una red, en las que cada unidad oculta se apaga con probabilidad ``drop``.

    La red sale de ``start``, (pesos,), y sube la log-posterior media de ``n_draws`` copias así en cada paso.
    """
    if not 0 <= drop < 1:
        raise ValueError(f"drop debe ser al menos 0 y menor que 1; se recibió {drop}.")
    network = posterior.network
    gradient = minibatch_gradient(posterior, batch_size, rng)

    def masks(count: int) -> np.ndarray:
        first, *heads = network.unpack(np.ones((count, network.n_weights), bool))
        awake = rng.random((count, 1, network.n_hidden)) >= drop
        for head in heads:  # apagar una unidad es anular sus pesos de salida
            head[..., : network.n_hidden] = awake
        return network.pack(first, *heads)

    def mean_gradient(theta: np.ndarray) -> np.ndarray:
        kept = masks(n_draws)
        return (kept * gradient(kept * theta)).mean(axis=0)

    return climb(mean_gradient, start, n_steps, learning_rate) * masks(n_networks)


def langevin(
    posterior: Posterior,
    start: np.ndarray,
    rng: np.random.Generator,
    *,
    learning_rate: float,
    friction: float = 0.1,
    n_steps: int = 5000,
    n_kept: int = 100,
    batch_size: int | None = None,
) -> np.ndarray:
    """Langevin con momento y sin prueba de Metropolis, con una cadena por fila de ``start``, (cadenas, pesos).

    Cada paso pierde la fracción ``friction`` del anterior. Descarta el primer tercio de los pasos, y del resto
    guarda ``n_kept`` por cadena, repartidos por igual.
    """
    if not (0 < friction <= 1 and learning_rate > 0 and 1 <= n_kept <= n_steps - n_steps // 3):
        raise ValueError("Hace falta 0 < friction <= 1, learning_rate > 0 y n_kept entre 1 y dos tercios de n_steps.")
    gradient = minibatch_gradient(posterior, batch_size, rng)
    kick = (2 * friction * learning_rate) ** 0.5
    saved = np.linspace(n_steps - 1, n_steps // 3, n_kept, dtype=int)
    theta = start
    move = np.zeros_like(start)
    draws = []
    with np.errstate(over="ignore", invalid="ignore"):
        for step in range(n_steps):
            drift = (1 - friction) * move + learning_rate * gradient(theta)
            move = drift + kick * rng.standard_normal(theta.shape, theta.dtype)
            theta = theta + move
            if step in saved:
                draws.append(theta)
    if not np.isfinite(theta).all():
        raise FloatingPointError("Las cadenas de Langevin divergieron. Reduce learning_rate.")
    return np.concatenate(draws)
