"""La duda de una predicción: su entropía, repartida en dos fuentes, y sus cuantiles (capítulos 11 y 12)."""

from typing import Any

import numpy as np

from rbmlib.bnn.likelihoods import NORMAL

MAX_ITERATIONS = 100


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """−Σ p log p sobre el último eje, en nats."""
    p = np.asarray(probabilities)
    return 0.0 - (p * np.log(np.where(p == 0, 1, p))).sum(axis=-1)  # 0 log 0 = 0


def split_entropy(samples: np.ndarray) -> np.ndarray:
    """De probabilidades (muestras, filas, clases) a (filas, 3): entropía total, aleatoria y epistémica.

    La total es la entropía de la media; la aleatoria, la media de las entropías; la epistémica, su diferencia.
    """
    total, aleatoric = entropy(samples.mean(axis=0)), entropy(samples).mean(axis=0)
    return np.column_stack([total, aleatoric, np.maximum(total - aleatoric, 0)])


def sample_quantiles(samples: np.ndarray, probabilities: tuple[float, ...]) -> np.ndarray:
    """Lo mismo que ``np.quantile`` sobre el primer eje. Ordenar valores contiguos es más del doble de rápido."""
    ordered = np.sort(np.ascontiguousarray(samples.T))
    fraction, below = np.modf(np.multiply(probabilities, len(samples) - 1))
    low, high = (ordered.take(below.astype(int) + step, axis=-1, mode="clip") for step in (0, 1))
    return (low + fraction * (high - low)).T


def mixture_quantile(
    means: np.ndarray, noise: np.ndarray | float, probability: float, shape: Any = NORMAL
) -> np.ndarray:
    """El cuantil de la mezcla de ``means`` + ``noise`` · z, con z de la distribución ``shape``: uno por fila.

    ``means`` es (muestras, filas), y ``noise``, un número o lo mismo. Resuelve F(q) = ``probability`` con el método de
    Newton, y biseca si un paso se sale del intervalo seguro.
    """
    means, noise = (np.ascontiguousarray(x.T) for x in np.broadcast_arrays(means, noise))
    z = shape.quantile(probability)
    each = means + noise * z
    low, high = each.min(axis=1), each.max(axis=1)
    typical = noise.mean(axis=1)
    q = (means.mean(axis=1) + z * np.sqrt(means.var(axis=1) + typical**2)).clip(low, high)
    pending = np.arange(len(q))
    for _ in range(MAX_ITERATIONS):
        at, scale = q[pending], noise[pending]
        distance = (at[:, None] - means[pending]) / scale
        excess = shape.cdf(np.sort(distance)).mean(axis=1) - probability  # en orden, una tabla se consulta antes
        slope = (np.exp(shape.log_density(distance)) / scale).mean(axis=1)
        low, high = np.where(excess < 0, at, low), np.where(excess > 0, at, high)
        newton = at - excess / np.maximum(slope, 1e-100)
        q[pending] = np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
        # Tras un paso tan corto, el error de Newton es del orden de su cuadrado.
        far = np.abs(q[pending] - at) > 1e-2 * typical[pending]
        pending, low, high = pending[far], low[far], high[far]
        if not len(pending):
            break
    return q
