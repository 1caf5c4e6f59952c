"""La red y su distribución a posteriori, para muchos vectores de pesos a la vez (capítulos 8 y 9)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import log_softmax, softmax

from rbmlib.numerics import sigmoid, softplus


def with_ones(X: np.ndarray) -> np.ndarray:
    """Las entradas en columnas, con una fila de unos para los sesgos: de (filas, d) a (d + 1, filas)."""
    return np.vstack([X.T, np.ones(len(X), dtype=np.result_type(X, np.float32))])


@dataclass(frozen=True)
class Network:
    """Una red de una capa oculta: f(x, θ) = w₀ + Σⱼ wⱼ σ(uⱼᵀx + cⱼ), y p(y = 1) = σ(f).

    Cada fila de ``theta``, de forma (redes, pesos), guarda (u₁, c₁), (u₂, c₂), …, después w₁, w₂, … y w₀.
    Con más de dos clases hay una salida f por clase, cada una con sus w, y las probabilidades son su softmax.
    """

    n_inputs: int
    n_hidden: int
    n_classes: int = 2

    @property
    def n_outputs(self) -> int:
        """Una salida para dos clases; si hay más, una por clase."""
        return 1 if self.n_classes == 2 else self.n_classes

    @property
    def n_weights(self) -> int:
        """Número de pesos, sesgos incluidos."""
        return self.n_hidden * (self.n_inputs + 1) + self.n_outputs * (self.n_hidden + 1)

    def unpack(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las dos capas, con el sesgo al final: (redes, ocultas, entradas + 1) y (redes, salidas, ocultas + 1)."""
        cut = self.n_hidden * (self.n_inputs + 1)
        first = theta[:, :cut].reshape(len(theta), self.n_hidden, -1)
        return first, theta[:, cut:].reshape(len(theta), -1, self.n_hidden + 1)

    def forward(self, theta: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Las activaciones (redes, ocultas, filas) y f (redes, salidas, filas), para ``inputs = with_ones(X)``."""
        first, second = self.unpack(theta)
        hidden = sigmoid(first.reshape(-1, len(inputs)) @ inputs).reshape(len(theta), self.n_hidden, -1)
        return hidden, second[..., :-1] @ hidden + second[..., -1:]

    def logits(self, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
        """f(x, θ): forma (redes, filas, salidas)."""
        return self.forward(theta, with_ones(X))[1].swapaxes(1, 2)

    def probabilities(self, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
        """La probabilidad que cada red da a cada clase: forma (redes, filas, clases)."""
        f = self.logits(theta, X)
        return sigmoid(np.concatenate([-f, f], axis=-1)) if self.n_outputs == 1 else softmax(f, axis=-1)


@dataclass(frozen=True, eq=False)
class Posterior:
    """La posterior de los pesos de ``network``, con distribución a priori N(0, prior_scale²) en cada uno.

    ``X`` tiene forma (filas, entradas); ``y``, (filas,), con las clases numeradas desde 0. Los métodos
    reciben ``theta`` de forma (redes, pesos). ``power`` es el exponente λ de la verosimilitud en el recocido.
    """

    network: Network
    X: np.ndarray
    y: np.ndarray
    prior_scale: float = 1.0
    power: float = 1.0

    def __post_init__(self) -> None:
        if not set(np.unique(self.y).tolist()) <= set(range(self.network.n_classes)):
            raise ValueError(f"Las clases de y deben ser enteros de 0 a {self.network.n_classes - 1}.")

    @cached_property
    def _inputs(self) -> np.ndarray:
        return with_ones(self.X)

    @cached_property
    def _targets(self) -> np.ndarray:
        """El indicador de la clase de cada salida: (salidas, filas)."""
        classes = np.arange(self.network.n_classes)[-self.network.n_outputs :]
        return (self.y == classes[:, None]).astype(self._inputs.dtype)

    def astype(self, dtype: type) -> "Posterior":
        """La misma posterior, calculada con otro tipo de coma flotante."""
        return replace(self, X=self.X.astype(dtype))

    def sample_prior(self, n_draws: int, rng: np.random.Generator) -> np.ndarray:
        """Muestras de la distribución a priori: forma (redes, pesos)."""
        return rng.normal(0, self.prior_scale, (n_draws, self.network.n_weights))

    def log_prior(self, theta: np.ndarray) -> np.ndarray:
        """log p(θ), con su constante: un valor por red."""
        variance = self.prior_scale**2
        return -0.5 * (theta**2 / variance + np.log(2 * np.pi * variance)).sum(axis=1)

    def row_log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        """log p(yₙ dados xₙ y θ), que con dos clases es yₙ fₙ − softplus(fₙ): forma (redes, filas)."""
        f = self.network.forward(theta, self._inputs)[1]
        if self.network.n_outputs == 1:
            return -softplus((1 - 2 * self._targets) * f)[:, 0]
        return (self._targets * log_softmax(f, axis=1)).sum(axis=1)

    def log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        """La log-verosimilitud de todas las filas: un valor por red."""
        return self.row_log_likelihood(theta).sum(axis=1)

    def log_density(self, theta: np.ndarray) -> np.ndarray:
        """La log-posterior sin normalizar, es decir, −E(θ): un valor por red."""
        return self.power * self.log_likelihood(theta) + self.log_prior(theta)

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        """El gradiente de ``log_density``, por la regla de la cadena: forma (redes, pesos)."""
        theta = theta.astype(self._inputs.dtype, copy=False)
        hidden, f = self.network.forward(theta, self._inputs)
        second = self.network.unpack(theta)[1]
        d_f = self._targets - (sigmoid(f) if self.network.n_outputs == 1 else softmax(f, axis=1))
        d_second = np.concatenate([d_f @ hidden.swapaxes(1, 2), d_f.sum(axis=2, keepdims=True)], axis=2)
        back = second[..., :-1].swapaxes(1, 2)
        d_hidden = back * d_f if self.network.n_outputs == 1 else back @ d_f  # con una salida, * es más rápido
        d_hidden *= hidden
        d_hidden *= np.subtract(1, hidden, out=hidden)
        d_first = d_hidden.reshape(-1, len(self.X)) @ self._inputs.T
        layers = [d_first.reshape(len(theta), -1), d_second.reshape(len(theta), -1)]
        return self.power * np.concatenate(layers, axis=1) - theta / self.prior_scale**2
