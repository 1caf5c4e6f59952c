"""El ruido de los datos reales: cambia con la fila, tiene colas pesadas y es asimétrico."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, lgamma, log, pi
from typing import ClassVar

import numpy as np

from rbmlib.numerics import sigmoid

LOGITS = np.linspace(-16, 16, 801)  # las probabilidades con que se tabula la función de distribución


@dataclass(frozen=True)
class SkewedT:
    """La t de Student de dos piezas, de Fernández y Steel (1998), con ``df`` grados de libertad.

    A la derecha de su moda se estira ``skew`` veces, y a la izquierda se encoge otras tantas. Está centrada en su media.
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

    def _stretch(self, z: np.ndarray) -> np.ndarray:
        return np.exp(log(self.skew) * np.sign(z - self.mode))

    def log_density(self, z: np.ndarray) -> np.ndarray:
        """log p(z), elemento a elemento."""
        t = (z - self.mode) / self._stretch(z)
        return self._log_peak + log(2 / (self.skew + 1 / self.skew)) - (self.df + 1) / 2 * np.log1p(t**2 / self.df)

    def pull(self, z: np.ndarray) -> np.ndarray:
        """−∂ log p(z) / ∂z. Lejos de la moda tiende a 0: un dato absurdo apenas tira de la red."""
        distance = z - self.mode
        return (self.df + 1) * distance / (self.df * self._stretch(z) ** 2 + distance**2)

    def quantile(self, probability: np.ndarray | float) -> np.ndarray:
        """La inversa de la función de distribución. Necesita SciPy."""
        from scipy.special import stdtrit

        left = 1 / (1 + self.skew**2)  # la probabilidad que queda a la izquierda de la moda
        below = stdtrit(self.df, probability / left / 2) / self.skew
        above = -stdtrit(self.df, (1 - probability) / (1 - left) / 2) * self.skew
        return self.mode + np.where(probability < left, below, above)

    def cdf(self, z: np.ndarray) -> np.ndarray:
        """La función de distribución, interpolada entre 801 cuantiles: la exacta tarda veinte veces más."""
        return np.interp(z, self._quantiles, sigmoid(LOGITS))

    @cached_property
    def _quantiles(self) -> np.ndarray:
        return self.quantile(sigmoid(LOGITS))


@dataclass(frozen=True)
class StudentNoise:
    """Una regresión con dos salidas: y = f₁ + escala · z, con escala = ``floor`` + ``noise`` · exp(f₂) y z ``SkewedT``.

    ``floor`` es la resolución de y: sin ella, unas etiquetas repetidas llevarían la escala a cero.
    """

    LEARNED: ClassVar = {"noise": 0.0, "df": 2.5, "skew": 0.0}  # lo que aprende el calentamiento, y su cota inferior

    noise: float
    df: float = 8.0
    skew: float = 1.0
    floor: float = 0.0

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
        """log p(z) − log escala: (redes, filas)."""
        scale = self.scale(f)
        return self.shape.log_density((targets - f[:, 0]) / scale) - np.log(scale)

    def derivative(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """La derivada de ``log_density`` respecto de las dos salidas."""
        scale = self.scale(f)
        z = (targets - f[:, 0]) / scale
        pull = self.shape.pull(z)
        return np.stack([pull / scale, (pull * z - 1) * (1 - self.floor / scale)], axis=1)
