"""El gradiente de la log-verosimilitud y su estimación por divergencia contrastiva (capítulos 4 y 5)."""

from dataclasses import dataclass

import numpy as np

from rbmlib.rbm.model import RBM, bernoulli


@dataclass(frozen=True, eq=False)
class Gradient:
    """Un número por parámetro, con las formas de ``W``, ``a`` y ``b``."""

    W: np.ndarray
    a: np.ndarray
    b: np.ndarray

    def __sub__(self, other: "Gradient") -> "Gradient":
        return Gradient(self.W - other.W, self.a - other.a, self.b - other.b)

    def flat(self) -> np.ndarray:
        """Todas las componentes en un vector: W por filas, después a, después b."""
        return np.concatenate([self.W.ravel(), self.a, self.b])


def moments(v: np.ndarray, h: np.ndarray, weights: np.ndarray | None = None) -> Gradient:
    """Las medias de vhᵀ, v y h, dados v (filas, visibles) y h (filas, ocultas).

    Con ``weights``, de forma (filas,), da la suma ponderada, que es una media si los pesos suman 1.
    """
    if weights is None:
        weights = np.full(len(v), 1 / len(v), dtype=np.result_type(h, np.float32))
    return Gradient(v.T @ (weights[:, None] * h), weights @ v, weights @ h)


def phase(rbm: RBM, v: np.ndarray, weights: np.ndarray | None = None) -> Gradient:
    """La media de −∇F(v): la fase positiva si v son los datos, y la negativa si son muestras del modelo.

    ``v`` y ``weights`` son los de ``moments``.
    """
    return moments(v, rbm.hidden_probabilities(v), weights)


def contrast(
    v: np.ndarray, h: np.ndarray, chains: np.ndarray, chains_h: np.ndarray, weights: np.ndarray | None = None
) -> Gradient:
    """``moments(v, h) − moments(chains, chains_h, weights)``, con un solo producto: las cadenas pesan en negativo."""
    signed = np.full(len(v) + len(chains), 1 / len(v), dtype=np.result_type(h, np.float32))
    signed[len(v) :] = -1 / len(chains) if weights is None else -weights
    return moments(np.concatenate([v, chains]), np.concatenate([h, chains_h]), signed)


def contrastive_divergence(
    rbm: RBM, batch: np.ndarray, k: int, rng: np.random.Generator, chains: np.ndarray | None = None
) -> tuple[Gradient, np.ndarray]:
    """Estima el gradiente con k pasos de Gibbs: la ecuación (5.2). Devuelve un ``Gradient`` y las cadenas.

    Sin ``chains``, las cadenas parten de ``batch`` (CD-k). Pasar las de la llamada anterior da PCD-k. Los dos
    arreglos tienen forma (filas, visibles).
    """
    hidden = rbm.hidden_probabilities(batch)
    start = bernoulli(hidden, rng) if chains is None else rbm.sample_hidden(chains, rng)
    chains = rbm.gibbs(rbm.sample_visible(start, rng), k - 1, rng)
    return contrast(batch, hidden, chains, rbm.hidden_probabilities(chains)), chains
