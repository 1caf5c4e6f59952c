"""Un número con muchos valores, convertido en tramos, y de vuelta a su malla (capítulo 7).

Los tramos se resumen de modo que no se pueda despejar el valor de una fila. En las funciones que lo hacen, que van tras
la clase, ``values`` son siempre los valores en orden y sin faltantes.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rbmlib.numerics import softmax
from rbmlib.rbm.copula import rank_log_density
from rbmlib.rbm.encoding.columns import Coding
from rbmlib.tables.pooling import FEW_ROWS, count_pools, rounded_range, shared_values
from rbmlib.tables.values import nearest, on_grid

N_BINS = 20
N_POOLS = 20
QUANTILE_LEVELS = np.array([0, *(np.arange(N_POOLS) + 0.5) / N_POOLS, 1])
MAX_COMMON = 2000
HEAP = 0.1
EXTREME = 1e-3
TAIL = 0.01
N_SAMPLES = 20


@dataclass
class Bins(Coding):
    """Un número con muchos valores: un nivel por tramo.

    Cada tramo recuerda su media y la fracción de las filas que quedan por debajo (``ranks``). Los valores repetidos
    están en ``common``, con la parte de su tramo que ocupan (``masses``), y los cuantiles describen los demás. Las
    colas empiezan en ``limits``.
    """

    edges: list[float]
    means: list[float]
    quantiles: list[list[float]]
    grid: float | None
    ranks: list[float] = field(default_factory=list)
    common: list[float] = field(default_factory=list)
    masses: list[float] = field(default_factory=list)
    limits: list[float] | None = None

    @classmethod
    def learn(cls, sample: np.ndarray, missing: bool, grid: float | None, n_bins: int) -> "Bins":
        """Los tramos de ``sample``, que va en orden y sin faltantes."""
        common = shared_values(sample, len(sample) / MAX_COMMON)
        if short_list(sample, common):
            sample = nearest(sample, common)
        edges = quantile_edges(sample, n_bins)
        ends = np.searchsorted(sample, edges, side="right")
        means, quantiles, masses = [], [], []
        for rows, low, high in zip(np.split(sample, ends), [-np.inf, *edges], [*edges, np.inf], strict=True):
            part = absorb_rare(rows, common)
            shared = np.isin(part, common)
            means.append(summarize(part, low, high)[0])
            masses += (np.unique(part[shared], return_counts=True)[1] / len(part)).tolist()
            summary = summarize(part if shared.all() else part[~shared], low, high)[1]
            # Así, un valor no cambia de tramo al llevarlo a la malla.
            first = on_grid(np.nextafter(low, high), grid, 1) if low > -np.inf else low
            quantiles.append(np.clip(summary, first, on_grid(high, grid, -1)).tolist())
        if not edges:  # con menos de diez filas hay una sola media, que no tendría dispersión
            quantiles = [np.interp(QUANTILE_LEVELS, [0, 0.5, 1], sorted(rounded_range(sample) + means)).tolist()]
        low = common.min(initial=quantiles[0][0])
        high = common.max(initial=quantiles[-1][-1])
        inner = edges or [high, low]  # el rango acaba tan lejos del último cuantil como este de su borde
        limits = [low - max(inner[0] - low, 0), high + max(high - inner[-1], 0)]
        ranks = [0.0, *(ends / len(sample)).tolist(), 1.0]
        return cls(missing, [low, high], edges, means, quantiles, grid, ranks, common.tolist(), masses, limits)

    @property
    def n_known(self) -> int:
        return len(self.means)

    def codes(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges, values)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        return self.known_shares(probabilities) @ self.means

    def values_at(self, codes: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """El valor que ocupa cada lugar, entre 0 y 1, de cada tramo, sobre la malla de la columna."""
        values = np.full(len(codes), np.nan)
        common = np.array(self.common)
        owners = self.codes(common)
        chance = rng.random(len(codes) if self.common else 0)
        for code in np.unique(codes[codes < self.n_known]):
            rows, own = codes == code, owners == code
            values[rows] = np.interp(places[rows], QUANTILE_LEVELS, self.quantiles[code])
            if own.any():
                cumulative = np.cumsum(np.compress(own, self.masses))
                rows &= chance < cumulative[-1]
                values[rows] = common[own][np.searchsorted(cumulative[:-1], places[rows] * cumulative[-1])]
        return on_grid(values, self.grid)

    def rank_of(self, values: np.ndarray) -> np.ndarray:
        """La fracción de las filas que queda por debajo de cada valor."""
        levels = self._quantile_ranks().ravel()
        knots = np.ravel(self.quantiles)
        ranks = (np.interp(values, knots, levels) + np.interp(-values, -knots[::-1], levels[::-1])) / 2
        return ranks.clip(EXTREME, 1 - EXTREME)

    @cached_property
    def candidates(self) -> np.ndarray:
        """Valores que admite la columna. Cada fila trae veinte de cada tramo, en orden y de igual probabilidad."""
        codes = np.arange(self.n_known).repeat(N_POOLS * N_SAMPLES)
        places = np.resize(np.linspace(0, 1, N_POOLS * N_SAMPLES), len(codes))
        values = np.sort(self.values_at(codes, places, np.random.default_rng(0)))
        return values.reshape(-1, N_SAMPLES).T

    def tilts(self, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """Cómo se reparte cada tramo entre sus candidatos, si la cópula da a cada fila una z normal."""
        log_density = rank_log_density(self._quantile_ranks()[:, 1:-1], mean[:, None, None], scale[:, None, None])
        return softmax(log_density).reshape(len(mean), -1) + 1e-9  # las reglas pueden dejar solo los improbables

    def _quantile_ranks(self) -> np.ndarray:
        return np.array(self.ranks[:-1])[:, None] + np.diff(self.ranks)[:, None] * QUANTILE_LEVELS

    def tail_log_shares(self, values: np.ndarray) -> np.ndarray:
        """El logaritmo de la parte de su tramo que toca a cada valor: 0, salvo en los dos tramos extremos.

        Dentro del rango queda 1 − ε. Fuera, la franja k = ⌊log₂(1 + distancia / ancho)⌋ recibe ε / 2^(k + 1).
        """
        if self.limits is None:
            return np.zeros(len(values))
        low, high = self.limits
        width = high - low or abs(high) or 1
        distance = np.maximum(low - values, values - high).clip(0)
        k = np.floor(np.log2(width + distance) - np.log2(width))
        log_shares = np.where(distance > 0, np.log(TAIL) - (k + 1) * np.log(2), np.log1p(-TAIL))
        return np.where(np.isin(self.codes(values), [0, len(self.edges)]) & ~np.isnan(values), log_shares, 0)

    def ordered_codes(self) -> np.ndarray:
        """Los tramos que deben parecerse a sus vecinos: todos, salvo el de un solo valor muy repetido, como el cero."""
        owners = self.codes(np.array(self.common))
        return np.setdiff1d(np.arange(self.n_known), owners[np.diff(self.ranks)[owners] * self.masses >= HEAP])

    def labels(self) -> list[str]:
        edges = [np.format_float_positional(edge, 4, fractional=False, trim="-") for edge in self.edges]
        return [f"≤ {edge}" for edge in edges] + [f"> {edges[-1]}" if edges else "presente"]


def quantile_edges(values: np.ndarray, n_bins: int) -> list[float]:
    """El borde superior de cada tramo salvo el último.

    Un valor que abarca dos cortes tiene un tramo propio. Un borde es un valor de cinco filas o más, o un número
    redondo que no es de ninguna. Solo junto a un valor repetido puede quedar un tramo de menos de cinco filas.
    """
    distinct, counts = np.unique(values, return_counts=True)
    cuts = np.searchsorted(distinct, np.quantile(values, np.linspace(0, 1, n_bins + 1), method="lower"))
    repeated = cuts[1:][np.diff(cuts) == 0]
    places = np.append(cuts[1:], repeated - 1)
    below = np.cumsum(counts)
    edges = []
    taken = 0
    for place in np.setdiff1d(places, [-1, len(distinct) - 1]).tolist():  # ni bajo el mínimo, ni sobre el máximo
        shared = counts[place : place + 2] >= FEW_ROWS
        if shared.any() or taken + FEW_ROWS <= below[place] <= len(values) - FEW_ROWS:
            low, high = distinct[place : place + 2].tolist()
            edges.append(low if shared[0] else _roundest(low / 2 + high / 2, low, high, otherwise=low))
            taken = below[place]
    return edges


def summarize(values: np.ndarray, low: float, high: float) -> tuple[float, list[float]]:
    """La media y los 22 cuantiles de un tramo, cuyos bordes, quizá infinitos, son ``low`` y ``high``.

    Cada cuantil es la media de cinco filas o más, y ninguna fila entra en dos de esas medias. Si no hay filas para
    veinte, los demás se interpolan. Si no hay ni cinco, todos son un número redondo del tramo. El
    primero y el último son los bordes, o repiten a su vecino: un solo valor extremo estiraría toda la cola.
    """
    if len(values) < FEW_ROWS:
        rough = _roundest(values.mean(), low, high, otherwise=high)
        return rough, [rough] * len(QUANTILE_LEVELS)
    n_pools = count_pools(values, N_POOLS)
    pools = np.split(values, np.arange(1, n_pools) * len(values) // n_pools)
    if len(values) >= 2 * FEW_ROWS * n_pools:  # sobran filas: bastan las centrales, lejos de los valores extremos
        pools = [pool[(len(pool) - FEW_ROWS) // 2 :][:FEW_ROWS] for pool in pools]
    means = [pool[0] + (pool - pool[0]).mean() for pool in pools]  # exacta si las filas son iguales
    first = means[0] if np.isinf(low) or pools[0][0] == pools[0][-1] else low
    last = means[-1] if np.isinf(high) or pools[-1][0] == pools[-1][-1] else high
    levels = [0, *(np.arange(n_pools) + 0.5) / n_pools, 1]
    return float(values.mean()), np.interp(QUANTILE_LEVELS, levels, [first, *means, last]).tolist()


def short_list(values: np.ndarray, common: np.ndarray) -> bool:
    """Si la columna solo admite unas decenas de valores, como un plazo, y la mayoría están en ``common``."""
    return len(common) > FEW_ROWS and len(np.unique(values)) <= 2 * min(len(common), N_BINS)


def absorb_rare(values: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Un tramo en que menos de cinco filas no están en ``common``, con ellas llevadas al valor común más cercano."""
    shared = np.isin(values, common)
    return nearest(values, np.unique(values[shared])) if shared.any() and (~shared).sum() < FEW_ROWS else values


def _roundest(number: float, low: float, high: float, otherwise: float) -> float:
    """El número, con las menos cifras que lo dejan entre ``low`` y ``high``, sin tocarlos."""
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next((candidate for candidate in candidates if low < candidate < high), otherwise)
