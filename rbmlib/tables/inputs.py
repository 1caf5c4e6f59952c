"""Las entradas de una red que salen de una sola columna, de números o de texto.

``encode`` devuelve las entradas, (filas, ``width``), y qué filas traen algo de lo que el entrenamiento no dice nada.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rbmlib.errors import DataError
from rbmlib.pooling import FEW_ROWS, count_pools
from rbmlib.tables.kinds import FEW_VALUES
from rbmlib.tables.schema import Column
from rbmlib.tables.values import level_codes

N_EXAMPLES = 16
MAX_DEVIATIONS = 5.0  # un píxel casi siempre apagado quedaría, al encenderse, a cientos de desviaciones
MAX_INDICATORS = 30
MAX_INPUT = 1e15  # el gradiente usa float32, donde el cuadrado de un número mayor está cerca de desbordar
SKEWED = 2


@dataclass(frozen=True)
class NumberInput:
    """Un número entra como (x − ``center``) · ``factor``, recortado a ±``limit``.

    Con ``knee``, antes se cambia x por asinh(x / ``knee``), un logaritmo que admite ceros y negativos. Si en el
    entrenamiento faltaba una fracción ``missing``, el que falta vale la media, y otra entrada lo anota. Fuera de
    ``bounds``, un valor es desconocido. ``examples`` son las medias de tramos de cinco filas o más.
    """

    center: float
    factor: float
    examples: list[float]
    limit: float = np.inf
    bounds: tuple[float, float] = (-np.inf, np.inf)
    knee: float | None = None
    missing: float = 0.0

    @classmethod
    def of(cls, values: np.ndarray, standardize: bool, compress: bool) -> Self:
        """Sin ``standardize``, los números entran tal cual. ``compress`` acorta las colas de los muy asimétricos."""
        x = np.sort(values[~np.isnan(values)])
        missing = float(np.isnan(values).mean())
        if missing and len(x) < FEW_ROWS:  # no alcanzan para aprender nada, y su media delataría a sus dueños
            return cls(0.0, 0.0, [0.0], missing=missing)
        examples = [part.mean() for part in np.array_split(x, count_pools(x, N_EXAMPLES))]
        if not standardize:
            return cls(0.0, 1.0, examples, missing=missing)
        mean, deviation = x.mean(), x.std()
        if deviation <= 1e-12 * abs(mean):  # por debajo solo hay error de redondeo: la columna se ignora
            return cls(mean, 0.0, examples, missing=missing)
        z = (x - mean) / deviation
        # Lejos es al doble de lo más lejano, y a diez desviaciones como poco. El redondeo oculta el valor extremo.
        reach = 10 * deviation * 2 ** np.ceil(np.log2(max(np.abs(z).max() / 5, 1)))
        part = cls(mean, 1 / deviation, examples, MAX_DEVIATIONS, (mean - reach, mean + reach), missing=missing)
        if compress and abs(np.mean(z**3)) > SKEWED and len(np.unique(x)) > FEW_VALUES:
            sizes = np.sort(np.abs(x[x != 0]))
            knee = sizes[: len(sizes) // 2].mean()
            compressed = np.arcsinh(x / knee)
            return replace(part, center=compressed.mean(), factor=1 / compressed.std(), knee=knee)
        return part

    @property
    def width(self) -> int:
        """Cuántas entradas da."""
        return 2 if self.missing else 1

    @property
    def varies(self) -> bool:
        """Si sus entradas cambian de una fila a otra."""
        return bool(self.factor or 0 < self.missing < 1)

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las entradas de esos valores, y cuáles son desconocidos."""
        absent = np.isnan(values)
        far = (values < self.bounds[0]) | (values > self.bounds[1])
        x = np.arcsinh(values / self.knee) if self.knee else values
        z = np.where(absent, 0, (x - self.center) * self.factor).clip(-self.limit, self.limit)
        if self.missing:
            return np.column_stack([z, _centered(absent, self.missing)]), far
        return z[:, None], far | absent

    def example_values(self) -> np.ndarray:
        """Dieciséis valores repartidos como los de entrenamiento."""
        return np.take(self.examples, np.arange(N_EXAMPLES) * len(self.examples) // N_EXAMPLES)


@dataclass(frozen=True)
class TextInput:
    """Un texto da un indicador por categoría, y faltar (``None``) es una más.

    ``shares`` es la frecuencia de cada nivel, y ``places``, su indicador: si son más de treinta, los menos
    frecuentes comparten el último.
    """

    levels: list[Any]
    shares: list[float]
    places: list[int]

    @classmethod
    def of(cls, values: np.ndarray, column: Column) -> Self:
        """``values`` son las celdas ya leídas de ``column``."""
        levels = list(column.levels or ())
        if pd.isna(values).any():
            levels.append(None)
        shares = np.bincount(level_codes(values, levels), minlength=len(levels)) / len(values)
        ranks = np.argsort(np.argsort(-shares, kind="stable"))
        return cls(levels, shares.tolist(), ranks.clip(max=MAX_INDICATORS - 1).tolist())

    @property
    def width(self) -> int:
        """Cuántas entradas da."""
        return max(self.places) + 1

    @property
    def varies(self) -> bool:
        """Si sus entradas cambian de una fila a otra."""
        return len(self.levels) > 1

    def encode(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las entradas de esos valores, y cuáles son desconocidos."""
        codes = level_codes(values, self.levels)
        indicators = np.take(self.places, codes)[:, None] == np.arange(self.width)
        return _centered(indicators, np.bincount(self.places, self.shares)), codes < 0

    def example_values(self) -> np.ndarray:
        """Dieciséis valores repartidos como los de entrenamiento."""
        codes = np.searchsorted(np.cumsum(self.shares), (np.arange(N_EXAMPLES) + 0.5) / N_EXAMPLES)
        return np.array(self.levels, dtype=object)[codes]


def _centered(indicators: np.ndarray, shares: Any) -> np.ndarray:
    """Dos categorías iguales quedan en ±1. No se divide por la desviación típica, que agrandaría las raras."""
    return 2 * (indicators - shares)


def check_magnitude(values: np.ndarray, subject: str, column: Any = None) -> None:
    """Falla si algún número desbordaría el gradiente. ``subject`` empieza la frase."""
    if (np.abs(values) > MAX_INPUT).any():
        problem = f"{subject} tiene valores demasiado grandes: el límite es {MAX_INPUT:g}. Cambia de unidades."
        raise DataError(problem, column=column)
