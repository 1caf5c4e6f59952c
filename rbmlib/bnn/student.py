"""El ruido de los datos reales: cambia con la fila, tiene colas pesadas y es asimétrico."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, lgamma, log, pi
from typing import ClassVar

import numpy as np

# La malla de las integrales: fina junto a la moda, y tan ancha que deja fuera menos de 10⁻⁵ de la varianza.
GRID = np.sinh(np.linspace(-26, 26, 5201))
TINY = 1e-300


@dataclass(frozen=True)
class SkewedT:
    """La t de Student de dos piezas, de Fernández y Steel (1998), con ``df`` grados de libertad.

    A la derecha de su moda se estira ``skew`` veces, y a la izquierda se encoge otras tantas. Su media es 0.
    """

    df: float
    skew: float

    @cached_property
    def _log_peak(self) -> float:
        """El logaritmo de la densidad de una t en 0."""
        return lgamma((self.df + 1) / 2) - lgamma(self.df / 2) - log(pi * self.df) / 2

    @cached_property
    def mode(self) -> float:
        """La moda, que queda a E|t| · (skew − 1/skew) de la media."""
        return -2 * exp(self._log_peak) * self.df / (self.df - 1) * (self.skew - 1 / self.skew)

    @property
    def variance(self) -> float:
        """La varianza, que existe con ``df`` > 2."""
        return self.df / (self.df - 2) * (self.skew**2 - 1 + self.skew**-2) - self.mode**2

    def _stretch(self, distance: np.ndarray) -> np.ndarray:
        """``skew`` a la derecha de la moda, y su inverso a la izquierda."""
        return np.exp(log(self.skew) * np.sign(distance))

    def log_density(self, z: np.ndarray) -> np.ndarray:
        """log p(z), elemento a elemento."""
        distance = z - self.mode
        t = distance / self._stretch(distance)
        return self._log_peak + log(2 / (self.skew + 1 / self.skew)) - (self.df + 1) / 2 * np.log1p(t**2 / self.df)

    def pull(self, z: np.ndarray) -> np.ndarray:
        """−∂ log p(z) / ∂z. Lejos de la moda tiende a 0: un dato absurdo apenas tira de la red."""
        distance = z - self.mode
        return (self.df + 1) * distance / (self.df * self._stretch(distance) ** 2 + distance**2)

    def cdf(self, z: np.ndarray) -> np.ndarray:
        """La función de distribución, por cuadratura: la fórmula cerrada tarda veinte veces más."""
        return np.interp(z, *self._table)

    def quantile(self, probability: np.ndarray | float) -> np.ndarray:
        """La inversa de ``cdf``."""
        nodes, cumulative = self._table
        return np.interp(probability, cumulative, nodes)

    def excess(self, z: np.ndarray, power: int) -> np.ndarray:
        """E[máx(Z − z, 0)^power] / power!, que es la cola 1 − ``cdf`` integrada ``power`` veces desde la derecha."""
        nodes = self._table[0][::-1]
        tail = np.exp(self.log_density(nodes))
        for _ in range(power + 1):
            tail = -_integral(tail, nodes)
        return np.interp(z, nodes[::-1], tail[::-1])

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        nodes = self.mode + GRID * self._stretch(GRID)
        cumulative = _integral(np.exp(self.log_density(nodes)), nodes)
        return nodes, cumulative / cumulative[-1]


def _integral(values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """La integral desde el primer nodo hasta cada uno, por trapecios."""
    return np.append(0, np.cumsum((values[1:] + values[:-1]) / 2 * np.diff(nodes)))


@dataclass(frozen=True)
class StudentNoise:
    """Una regresión con dos salidas: y = f₁ + escala · z, con escala = ``floor`` + ``noise`` · exp(f₂) y z ``SkewedT``.

    ``floor`` es la resolución de y: sin ella, unas etiquetas repetidas llevarían la escala a cero. Con ``zero``, y
    no baja de ese valor: lo que caería por debajo se queda en él, como un gasto de cero.
    """

    LEARNED: ClassVar = {"noise": 0.0, "df": 2.5, "skew": 0.0}  # lo que aprende el calentamiento, y su cota inferior

    noise: float
    df: float = 20.0
    skew: float = 1.0
    floor: float = 0.0
    zero: float | None = None

    @cached_property
    def shape(self) -> SkewedT:
        """La distribución de z."""
        return SkewedT(self.df, self.skew)

    def targets(self, y: np.ndarray) -> np.ndarray:
        """Las propias respuestas: (1, filas)."""
        return np.asarray(y)[None]

    def scale(self, f: np.ndarray) -> np.ndarray:
        """La escala del ruido: (redes, filas)."""
        return self.floor + self.noise * np.exp(f[:, 1])

    def log_density(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """log p(z) − log escala o, si y vale ``zero``, el logaritmo de su probabilidad: (redes, filas)."""
        scale = self.scale(f)
        z = (targets - f[:, 0]) / scale
        result = self.shape.log_density(z) - np.log(scale)
        if self.zero is not None:
            rows = targets[0] <= self.zero
            result[:, rows] = np.log(self.shape.cdf(z[:, rows]) + TINY)
        return result

    def derivative(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """La derivada de ``log_density`` respecto de las dos salidas."""
        scale = self.scale(f)
        z = (targets - f[:, 0]) / scale
        pull = self.shape.pull(z)
        widening = pull * z - 1  # respecto de log escala
        if self.zero is not None:
            rows = targets[0] <= self.zero
            pull[:, rows] = -np.exp(self.shape.log_density(z[:, rows])) / (self.shape.cdf(z[:, rows]) + TINY)
            widening[:, rows] = pull[:, rows] * z[:, rows]
        return np.stack([pull / scale, widening * (1 - self.floor / scale)], axis=1)

    def mean(self, f: np.ndarray) -> np.ndarray:
        """La media de y: (redes, filas)."""
        if self.zero is None:
            return f[:, 0]
        scale = self.scale(f)
        return self.zero + scale * self.shape.excess((self.zero - f[:, 0]) / scale, 1)

    def variance(self, f: np.ndarray) -> np.ndarray:
        """La varianza de y: (redes, filas)."""
        scale = self.scale(f)
        if self.zero is None:
            return scale**2 * self.shape.variance
        z = (self.zero - f[:, 0]) / scale
        return scale**2 * (2 * self.shape.excess(z, 2) - self.shape.excess(z, 1) ** 2)
