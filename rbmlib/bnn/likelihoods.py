"""Las verosimilitudes: cuán probable es cada respuesta, dada la salida f de la red (capítulos 8, 11 y 12).

En todas, ``f`` es (redes, salidas, filas), y ``targets``, lo que hace el método ``targets`` con las respuestas y.
"""

from dataclasses import dataclass

import numpy as np

from rbmlib.numerics import log_sum_exp, sigmoid, softmax, softplus


@dataclass(frozen=True)
class Bernoulli:
    """Dos clases: p(y = 1) = σ(f)."""

    def targets(self, y: np.ndarray) -> np.ndarray:
        """El indicador de la clase 1: (1, filas)."""
        return Softmax(2).targets(y)[1:]

    def log_density(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """y f − softplus(f): (redes, filas)."""
        return -softplus((1 - 2 * targets) * f)[:, 0]

    def derivative(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """La derivada de ``log_density`` respecto de f: y − σ(f)."""
        return targets - sigmoid(f)


@dataclass(frozen=True)
class Softmax:
    """Varias clases, con una salida para cada una: p(y) ∝ exp(f_y)."""

    n_classes: int

    def targets(self, y: np.ndarray) -> np.ndarray:
        """El indicador de cada clase: (clases, filas)."""
        indicators = np.asarray(y) == np.arange(self.n_classes)[:, None]
        if not indicators.any(axis=0).all():
            raise ValueError(f"Las clases de y deben ser enteros de 0 a {self.n_classes - 1}.")
        return indicators

    def log_density(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """f_y − log Σ exp(f): (redes, filas)."""
        return (targets * f).sum(axis=1) - log_sum_exp(f, axis=1)

    def derivative(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """La derivada de ``log_density`` respecto de f: el indicador menos la probabilidad."""
        p = softmax(f, axis=1)
        return np.subtract(targets, p, out=p)


@dataclass(frozen=True)
class Gaussian:
    """Una regresión: y es f más un ruido normal de desviación típica ``noise``."""

    noise: float

    def targets(self, y: np.ndarray) -> np.ndarray:
        """Las propias respuestas: (1, filas)."""
        return np.asarray(y)[None]

    def log_density(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """−(y − f)² / (2 ruido²), con su constante: (redes, filas)."""
        return -0.5 * (((targets - f)[:, 0] / self.noise) ** 2 + np.log(2 * np.pi * self.noise**2))

    def derivative(self, f: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """La derivada de ``log_density`` respecto de f: (y − f) / ruido²."""
        return (targets - f) / float(self.noise) ** 2


Likelihood = Bernoulli | Softmax | Gaussian
