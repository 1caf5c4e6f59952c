"""La duda de una predicción: su entropía, repartida en dos fuentes, y sus cuantiles (capítulos 11 y 12)."""

import numpy as np

from rbmlib.numerics import normal_cdf, normal_quantile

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
    ordered = np.sort(np.ascontiguousarray(np.moveaxis(samples, 0, -1)))
    fraction, below = np.modf(np.multiply(probabilities, len(samples) - 1))
    low, high = (ordered.take(below.astype(int) + step, axis=-1, mode="clip") for step in (0, 1))
    return np.moveaxis(low + fraction * (high - low), -1, 0)


def mixture_quantile(means: np.ndarray, noise: float, probability: float) -> np.ndarray:
    """El cuantil de una mezcla de normales con esas medias y desviación típica ``noise``: uno por fila.

    ``means`` es (muestras, filas). Resuelve F(q) = ``probability`` con el método de Newton, y biseca si un paso se
    sale del intervalo seguro.
    """
    means = means / noise
    z = normal_quantile(probability)
    low, high = means.min(axis=0) + z, means.max(axis=0) + z
    q = (means.mean(axis=0) + z * np.sqrt(means.var(axis=0) + 1)).clip(low, high)
    pending = np.arange(len(q))
    for _ in range(MAX_ITERATIONS):
        at = q[pending]
        distance = at - means[:, pending]
        excess = normal_cdf(distance).mean(axis=0) - probability
        slope = np.exp(-0.5 * distance**2).mean(axis=0) / np.sqrt(2 * np.pi)
        low, high = np.where(excess < 0, at, low), np.where(excess > 0, at, high)
        newton = at - excess / np.maximum(slope, 1e-100)
        q[pending] = np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
        far = np.abs(q[pending] - at) > 1e-2  # tras un paso tan corto, el error de Newton es del orden de su cuadrado
        pending, low, high = pending[far], low[far], high[far]
        if not len(pending):
            break
    return noise * q
