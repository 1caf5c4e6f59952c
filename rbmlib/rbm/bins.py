"""Los tramos de una columna numérica, resumidos de modo que no se pueda despejar el valor de una fila.

Todas las funciones reciben los valores en orden y sin faltantes.
"""

import numpy as np

N_BINS = 10
MIN_ROWS = 5
QUANTILE_LEVELS = (np.arange(20) + 0.5) / 20  # sin 0 ni 1: un solo valor extremo estiraría toda la cola


def quantile_edges(values: np.ndarray) -> list[float]:
    """El borde superior de cada tramo salvo el último.

    Un valor que abarca dos deciles tiene un tramo propio. Un borde es un valor de cinco filas o más, o un número
    redondo que no es de ninguna. Solo junto a un valor repetido puede quedar un tramo de menos de cinco filas.
    """
    cuts, repeats = np.unique(np.quantile(values, np.linspace(0, 1, N_BINS + 1), method="lower"), return_counts=True)
    distinct, counts = np.unique(values, return_counts=True)
    places = np.searchsorted(distinct, cuts)
    places = np.union1d(places[(places > 0) | (repeats > 1)], places[repeats > 1] - 1)
    edges, below, taken = [], np.cumsum(counts), 0
    for place in places[(places >= 0) & (places < len(distinct) - 1)]:
        shared = counts[place : place + 2] >= MIN_ROWS
        if shared.any() or taken + MIN_ROWS <= below[place] <= len(values) - MIN_ROWS:
            low, high = distinct[place : place + 2].tolist()
            edges.append(low if shared[0] else _roundest(low / 2 + high / 2, low, high, otherwise=low))
            taken = below[place]
    return edges


def summarize(values: np.ndarray, low: float, high: float) -> tuple[float, list[float]]:
    """La media y los 20 cuantiles de un tramo, cuyos bordes, quizá infinitos, son ``low`` y ``high``.

    Cada cuantil es la media de cinco filas o más, y ninguna fila entra en dos de esas medias. Si no hay filas para
    veinte, los demás se interpolan. Si no hay ni cinco, todos son un número redondo del tramo.
    """
    if len(values) < MIN_ROWS:
        rough = _roundest(values.mean(), low, high, otherwise=high)
        return rough, [rough] * len(QUANTILE_LEVELS)
    n_pools = min(len(values) // MIN_ROWS, len(QUANTILE_LEVELS))
    pools = np.split(values, np.arange(1, n_pools) * len(values) // n_pools)
    if len(values) >= 2 * MIN_ROWS * n_pools:  # sobran filas: bastan las centrales, lejos de los valores extremos
        pools = [pool[(len(pool) - MIN_ROWS) // 2 :][:MIN_ROWS] for pool in pools]
    means = [pool[0] + (pool - pool[0]).mean() for pool in pools]  # exacta si las filas son iguales
    first = means[0] if np.isinf(low) or pools[0][0] == pools[0][-1] else low
    last = means[-1] if np.isinf(high) or pools[-1][0] == pools[-1][-1] else high
    levels = [0, *(np.arange(n_pools) + 0.5) / n_pools, 1]
    return float(values.mean()), np.interp(QUANTILE_LEVELS, levels, [first, *means, last]).tolist()


def rounded_range(values: np.ndarray) -> list[float]:
    """El mínimo y el máximo. Si son de menos de cinco filas, se redondean hacia fuera a la tercera cifra del rango."""
    low, high = float(values[0]), float(values[-1])
    decimals = 2 - int(np.floor(np.log10(high - low or abs(high) or 1)))
    bounds = []
    for end, outward in ((low, -1), (high, 1)):
        rounded = round(end, decimals)
        if outward * (rounded - end) < 0:
            rounded = round(rounded + outward * 10.0**-decimals, decimals)
        bounds.append(end if (values == end).sum() >= MIN_ROWS else rounded)
    return bounds


def _roundest(number: float, low: float, high: float, otherwise: float) -> float:
    """El número, con las menos cifras que lo dejan entre ``low`` y ``high``, sin tocarlos."""
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next((candidate for candidate in candidates if low < candidate < high), otherwise)
