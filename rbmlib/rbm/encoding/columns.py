"""Cómo se convierte una columna en unidades visibles, y cómo vuelve (capítulo 7).

Los valores son siempre números, con NaN donde falta la celda. Un texto se escribe con la posición de su nivel.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rbmlib.rbm.groups import indicators
from rbmlib.tables.values import level_codes


@dataclass
class Coding:
    """Lo común: si hay faltantes, y el rango con que se escala un número (``None`` en una columna de texto).

    ``span`` es el rango, redondeado hacia fuera, de todo lo que vio ``fit``. Cada clase añade ``estimate``, el valor
    esperado o la moda, dado que la celda no falta, y ``labels``, un rótulo por nivel. Salvo en los tramos, ``draw``
    da un valor a partir de unidades muestreadas y de sus probabilidades.
    """

    missing: bool
    bounds: list[float] | None
    span: list[float] | None = field(default=None, kw_only=True)

    def target(self, values: np.ndarray) -> np.ndarray:
        """Lo que se compara en el error de reconstrucción, con NaN en las celdas que faltan."""
        low, high = self.bounds or (0, 1)
        return ((values[:, None] - low) / (high - low or 1)).clip(0, 1)

    @property
    def n_known(self) -> int:
        """Número de niveles, sin contar el de los faltantes, que va al final."""
        raise NotImplementedError

    def codes(self, values: np.ndarray) -> np.ndarray:
        """El nivel de cada valor presente, o −1 si no tiene."""
        raise NotImplementedError

    @property
    def n_levels(self) -> list[int]:
        """Los niveles de cada grupo de unidades que ocupa la columna."""
        return [self.n_known + self.missing]

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las unidades, de forma (filas, unidades), y qué filas tienen un valor que ``fit`` no vio."""
        codes = np.where(np.isnan(values), self.n_known if self.missing else -1, self.codes(values))
        units = indicators(codes, self.n_levels[0]).astype(np.float32)
        if self.n_levels == [2]:  # aquí «apagada» ya significa un nivel: lo neutro es quedarse a medias
            units[codes < 0] = 0.5
        return units, codes < 0

    def shares(self, units: np.ndarray) -> np.ndarray:
        """Una columna por nivel, también cuando dos niveles comparten una unidad."""
        return np.hstack([1 - units, units]) if self.n_levels == [2] else units

    def known_shares(self, probabilities: np.ndarray) -> np.ndarray:
        """La probabilidad de cada nivel, dado que la celda no falta."""
        shares = self.shares(probabilities)[:, : self.n_known].astype(float) + 1e-300
        return shares / shares.sum(axis=1, keepdims=True)


@dataclass
class Levels(Coding):
    """Texto, o un número con pocos valores: un nivel por valor."""

    levels: list[Any]

    @property
    def n_known(self) -> int:
        return len(self.levels)

    @property
    def candidates(self) -> np.ndarray:
        """Los valores que admite la columna: forma (1, niveles)."""
        return np.array([self.levels if self.bounds else range(self.n_known)], float)

    def codes(self, values: np.ndarray) -> np.ndarray:
        return level_codes(values, self.candidates[0])

    def target(self, values: np.ndarray) -> np.ndarray:
        if self.bounds:
            return super().target(values)
        return np.where(np.isnan(values)[:, None], np.nan, values[:, None] == self.candidates)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        if not self.levels:
            return np.full(len(probabilities), np.nan)
        shares = self.known_shares(probabilities)
        return shares @ self.levels if self.bounds else shares.argmax(axis=1)

    def draw(self, units: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return np.append(self.candidates, np.nan)[self.shares(units).argmax(axis=1)]

    def labels(self) -> list[str]:
        return [f"= {level:.6g}" if self.bounds else f"= {level}" for level in self.levels]


@dataclass
class Scaled(Coding):
    """Un número llevado a [0, 1] y tratado como la probabilidad de una unidad. Otra unidad dice si falta."""

    bounds: list[float]
    whole: bool

    @property
    def n_levels(self) -> list[int]:
        return [2, 2] if self.missing else [2]

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        absent = np.isnan(values)
        units = np.column_stack([np.nan_to_num(self.target(values), nan=0.5), absent])
        return units[:, : len(self.n_levels)].astype(np.float32), absent & (not self.missing)

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        low, high = self.bounds
        return low + (high - low) * probabilities[:, 0].astype(float)

    def draw(self, units: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        binary = self.whole and self.bounds == [0, 1]  # redondear su probabilidad no sería muestrear
        values = np.where(units[:, 1:].any(axis=1), np.nan, self.estimate(units if binary else probabilities))
        return values.round() if self.whole else values

    def labels(self) -> list[str]:
        return [""]
