"""Las tres maneras de convertir una columna en unidades visibles, y de volver (capítulo 7)."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.rbm import bins
from rbmlib.tables.schema import Column

HEAP = 0.1


@dataclass
class Coding:
    """Lo común: si hay faltantes, y el rango con que se escala un número (``None`` en una columna de texto)."""

    missing: bool
    bounds: list[float] | None

    @property
    def n_known(self) -> int:
        """Número de niveles, sin contar el de los faltantes, que va al final."""
        raise NotImplementedError

    @property
    def n_levels(self) -> list[int]:
        """Los niveles de cada grupo de unidades que ocupa la columna."""
        return [self.n_known + self.missing]

    def codes(self, values: np.ndarray) -> np.ndarray:
        """El nivel de cada valor presente, o −1 si no tiene."""
        raise NotImplementedError

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las unidades, de forma (filas, unidades), y qué filas tienen un valor que ``fit`` no vio."""
        codes = np.where(values != values, self.n_known if self.missing else -1, self.codes(values))
        if self.n_levels == [2]:  # aquí «apagada» ya significa un nivel: lo neutro es quedarse a medias
            return np.array([[0], [1], [0.5]], np.float32)[codes], codes < 0
        units = np.zeros((len(codes), self.n_levels[0]), np.float32)
        units[np.arange(len(codes)), codes] = codes >= 0
        return units, codes < 0

    def shares(self, units: np.ndarray) -> np.ndarray:
        """Una columna por nivel, también cuando dos niveles comparten una unidad."""
        return np.hstack([1 - units, units]) if self.n_levels == [2] else units

    def known_shares(self, probabilities: np.ndarray) -> np.ndarray:
        """La probabilidad de cada nivel, dado que la celda no falta."""
        shares = self.shares(probabilities)[:, : self.n_known].astype(float) + 1e-300
        return shares / shares.sum(axis=1, keepdims=True)

    def target(self, values: np.ndarray) -> np.ndarray:
        """Lo que se compara en el error de reconstrucción, con NaN en las celdas que faltan."""
        low, high = self.bounds or (0, 1)
        return ((values[:, None] - low) / (high - low or 1)).clip(0, 1)

    def expect(self, probabilities: np.ndarray) -> np.ndarray:
        """Lo que se espera de ``target``, dado que la celda no falta."""
        return self.target(self.estimate(probabilities))

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        """El valor esperado de un número, o la moda de un texto, dado que la celda no falta."""
        raise NotImplementedError

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Un valor por fila, a partir de unidades muestreadas y de sus probabilidades."""
        raise NotImplementedError

    def reach(self, x: np.ndarray, sign: int) -> np.ndarray:
        """El primer número que admite la columna desde x, hacia arriba (1) o hacia abajo (−1); NaN si no lo hay."""
        raise NotImplementedError

    def labels(self) -> list[str]:
        """Un rótulo por nivel conocido."""
        raise NotImplementedError


@dataclass
class Levels(Coding):
    """Texto, o un número con pocos valores: un nivel por valor."""

    levels: list[Any]

    @property
    def n_known(self) -> int:
        return len(self.levels)

    def codes(self, values: np.ndarray) -> np.ndarray:
        return pd.Index(self.levels, dtype=values.dtype).get_indexer(pd.Index(values, dtype=values.dtype))

    def target(self, values: np.ndarray) -> np.ndarray:
        if self.bounds:
            return super().target(values)
        return np.where(pd.isna(values)[:, None], np.nan, self.codes(values)[:, None] == range(self.n_known))

    def expect(self, probabilities: np.ndarray) -> np.ndarray:
        return super().expect(probabilities) if self.bounds else self.known_shares(probabilities)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        if not self.levels:
            return np.full(len(probabilities), np.nan)
        shares = self.known_shares(probabilities)
        return shares @ self.levels if self.bounds else np.array(self.levels, object)[shares.argmax(axis=1)]

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.array([*self.levels, np.nan], float if self.bounds else object)[self.shares(units).argmax(axis=1)]

    def reach(self, x: np.ndarray, sign: int) -> np.ndarray:
        return _next_among(self.levels, x, sign)

    def labels(self) -> list[str]:
        return [f"= {level:.6g}" if self.bounds else f"= {level}" for level in self.levels]


@dataclass
class Bins(Coding):
    """Un número con muchos valores: un nivel por tramo.

    Cada tramo recuerda su media y la fracción de las filas que quedan por debajo (``ranks``). Los valores repetidos
    están en ``common``, con la parte de su tramo que ocupan (``masses``), y los cuantiles describen los demás. Las
    colas empiezan en ``limits``. Si ``discrete``, solo se generan valores de ``common``.
    """

    edges: list[float]
    means: list[float]
    quantiles: list[list[float]]
    grid: float | None
    ranks: list[float] = field(default_factory=list)
    common: list[float] = field(default_factory=list)
    masses: list[float] = field(default_factory=list)
    discrete: bool = False
    limits: list[float] | None = None

    @classmethod
    def learn(cls, sample: np.ndarray, missing: bool, grid: float | None, n_bins: int) -> "Bins":
        """Los tramos de ``sample``, que va en orden y sin faltantes."""
        common = bins.common_values(sample)
        if discrete := bins.short_list(sample, common):
            sample = bins.nearest(sample, common)
        edges = bins.quantile_edges(sample, n_bins)
        ends = np.searchsorted(sample, edges, side="right")
        means, quantiles, masses = [], [], []
        for rows, low, high in zip(np.split(sample, ends), [-np.inf, *edges], [*edges, np.inf], strict=True):
            part = bins.absorb_rare(rows, common)
            shared = np.isin(part, common)
            means.append(bins.summarize(part, low, high)[0])
            masses += (np.unique(part[shared], return_counts=True)[1] / len(part)).tolist()
            summary = bins.summarize(part if shared.all() else part[~shared], low, high)[1]
            # Así, un valor no cambia de tramo al llevarlo a la rejilla.
            first = bins.on_grid(np.nextafter(low, high), grid, 1) if low > -np.inf else low
            quantiles.append(np.clip(summary, first, bins.on_grid(np.array(high), grid, -1)).tolist())
        low, high = float(common.min(initial=quantiles[0][0])), float(common.max(initial=quantiles[-1][-1]))
        inner = edges or [high, low]  # el rango acaba tan lejos del último cuantil como este de su borde
        limits = [low - max(inner[0] - low, 0), high + max(high - inner[-1], 0)]
        ranks = [0.0, *(ends / len(sample)).tolist(), 1.0]
        return cls(
            missing, [low, high], edges, means, quantiles, grid, ranks, common.tolist(), masses, discrete, limits
        )

    @property
    def n_known(self) -> int:
        return len(self.means)

    def codes(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges, values)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        return self.known_shares(probabilities) @ self.means

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.values_at(self.shares(units).argmax(axis=1), rng.random(len(units)), rng)

    def values_at(self, codes: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """El valor que ocupa cada lugar, entre 0 y 1, de cada tramo, sobre la rejilla de la columna."""
        values, common = np.full(len(codes), np.nan), np.array(self.common)
        owners, chance = self.codes(common), rng.random(len(codes) if self.common else 0)
        for code in np.unique(codes[codes < self.n_known]):
            rows, own = codes == code, owners == code
            values[rows] = np.interp(places[rows], bins.QUANTILE_LEVELS, self.quantiles[code])
            if own.any():
                cumulative = np.cumsum(np.compress(own, self.masses))
                rows &= chance < cumulative[-1]
                values[rows] = common[own][np.searchsorted(cumulative[:-1], places[rows] * cumulative[-1])]
        return bins.on_grid(values, self.grid)

    def rank_of(self, values: np.ndarray) -> np.ndarray:
        """La fracción de las filas que queda por debajo de cada valor."""
        ranks = np.array(self.ranks)
        levels, knots = (
            (ranks[:-1, None] + np.diff(ranks)[:, None] * bins.QUANTILE_LEVELS).ravel(),
            np.ravel(self.quantiles),
        )
        return (np.interp(values, knots, levels) + np.interp(-values, -knots[::-1], levels[::-1])) / 2

    def tail_log_shares(self, values: np.ndarray) -> np.ndarray:
        """El logaritmo de la parte de su tramo que toca a cada valor: 0, salvo en los dos extremos."""
        if self.limits is None:
            return np.zeros(len(values))
        (low, high), codes = self.limits, np.where(np.isnan(values), -1, self.codes(values))
        width = high - low or abs(high) or 1
        if not self.edges:  # un solo tramo: cada franja reúne los dos lados
            return (codes == 0) * bins.tail_log_share(np.nan_to_num(np.maximum(low - values, values - high)), width)
        distance = np.nan_to_num(np.where(codes == 0, low - values, values - high))
        return ((codes == 0) | (codes == len(self.edges))) * bins.tail_log_share(distance, width)

    def ordered_codes(self) -> np.ndarray:
        """Los tramos que deben parecerse a sus vecinos: todos, salvo el de un solo valor muy repetido, como el cero."""
        owners = self.codes(np.array(self.common))
        return np.setdiff1d(np.arange(self.n_known), owners[np.diff(self.ranks)[owners] * self.masses >= HEAP])

    def reach(self, x: np.ndarray, sign: int) -> np.ndarray:
        allowed = _next_among(self.common if self.discrete else [], x, sign)
        return np.where(np.isnan(allowed), bins.on_grid(x, self.grid, sign), allowed)

    def labels(self) -> list[str]:
        edges = [np.format_float_positional(edge, 4, fractional=False, trim="-") for edge in self.edges]
        return [f"≤ {edge}" for edge in edges] + [f"> {edges[-1]}" if edges else "presente"]


@dataclass
class Scaled(Coding):
    """Un número llevado a [0, 1] y tratado como la probabilidad de una unidad. Otra unidad dice si falta."""

    whole: bool

    @property
    def n_levels(self) -> list[int]:
        return [2, 2] if self.missing else [2]

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        absent = np.isnan(values)
        units = np.column_stack([np.nan_to_num(self.target(values), nan=0.5), absent])
        return units[:, : len(self.n_levels)].astype(np.float32), absent & (not self.missing)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        low, high = self.bounds or (0, 1)
        return low + (high - low) * probabilities[:, 0].astype(float)

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        binary = self.whole and self.bounds == [0, 1]  # redondear su probabilidad no sería muestrear
        values = np.where(units[:, 1:].any(axis=1), np.nan, self.estimate(units if binary else probabilities))
        return values.round() if self.whole else values

    def labels(self) -> list[str]:
        return [""]


def learn_coding(
    column: Column, values: np.ndarray, training: np.ndarray, minmax: bool, n_bins: int = bins.N_BINS
) -> Coding:
    """La codificación que conviene a ``column``, ajustada solo con los valores de índices ``training``."""
    present = ~pd.isna(values)
    missing, whole = not present.all(), column.grid is not None and column.grid % 1 == 0
    if not column.numeric or not present.any():
        return Levels(missing, [0.0, 1.0] if column.numeric else None, column.levels or [])
    if column.levels == [0, 1]:
        return Scaled(missing, [0.0, 1.0], True) if minmax else Levels(missing, [0.0, 1.0], [0.0, 1.0])
    sample = np.sort(values[training][present[training]] if present[training].any() else values[present])
    extremes = [float(sample[0]), float(sample[-1])]
    if minmax:
        return Scaled(missing, extremes if column.levels else bins.rounded_range(sample), whole)
    if column.levels:
        return Levels(missing, extremes, column.levels)
    return Bins.learn(sample, missing, column.grid, n_bins)


def _next_among(allowed: list[float], x: np.ndarray, sign: int) -> np.ndarray:
    """El primer valor de ``allowed`` desde x, en el sentido ``sign``, o NaN."""
    places = np.searchsorted(allowed, x) if sign > 0 else np.searchsorted(allowed, x, side="right") - 1
    return np.array([*allowed, np.nan])[places]
