"""Respuestas exactas para una RBM binaria cuyos estados visibles se pueden enumerar (capítulos 3 a 5).

Los vectores y las matrices siguen el orden de ``binary_states``.
"""

import numpy as np

from rbmlib.boltzmann import binary_states, boltzmann_distribution, state_index
from rbmlib.numerics import softmax
from rbmlib.rbm.gradient import Gradient, phase
from rbmlib.rbm.model import RBM

MAX_MATRIX_UNITS = 12  # una matriz de 2¹² × 2¹² ya tiene 2²⁴ entradas


def _visible_states(rbm: RBM) -> np.ndarray:
    if (rbm.n_levels != 2).any():
        raise ValueError("Este cálculo exacto es para una RBM binaria, sin grupos softmax.")
    return binary_states(rbm.n_visible)


def visible_distribution(rbm: RBM) -> np.ndarray:
    """p(v) para cada uno de los 2ⁿ estados visibles: forma (2ⁿ,)."""
    return boltzmann_distribution(rbm.free_energy(_visible_states(rbm)))


def empirical_distribution(v: np.ndarray) -> np.ndarray:
    """La fracción de las filas de v que cae en cada estado visible: de (filas, n) a (2ⁿ,)."""
    return np.bincount(state_index(v), minlength=len(binary_states(v.shape[1]))) / len(v)


def exact_gradient(rbm: RBM, data: np.ndarray) -> Gradient:
    """El ``Gradient`` de la log-verosimilitud media de ``data``, (filas, visibles): la ecuación (4.4)."""
    return phase(rbm, data) - phase(rbm, _visible_states(rbm), visible_distribution(rbm))


def transition_matrix(rbm: RBM) -> np.ndarray:
    """M[v, v′] = Σₕ p(h dado v) p(v′ dado h): la matriz de un paso de Gibbs. Sus filas suman 1.

    Tiene forma (2ⁿ, 2ⁿ), y admite hasta 12 unidades en cada capa.
    """
    up, down = _conditional_matrices(rbm)
    return up @ down


def expected_cd_gradient(rbm: RBM, data: np.ndarray, k: int) -> Gradient:
    """La esperanza de CD-k, como ``Gradient``: la ecuación (5.3). Admite hasta 12 unidades en cada capa."""
    up, down = _conditional_matrices(rbm)
    distribution = empirical_distribution(data)
    for _ in range(k):
        distribution = distribution @ up @ down
    return phase(rbm, data) - phase(rbm, _visible_states(rbm), distribution)


def _conditional_matrices(rbm: RBM) -> tuple[np.ndarray, np.ndarray]:
    """p(h dado v) y p(v dado h), con la condición en las filas."""
    if max(rbm.n_visible, rbm.n_hidden) > MAX_MATRIX_UNITS:
        raise ValueError(f"La matriz de transición admite hasta {MAX_MATRIX_UNITS} unidades en cada capa.")
    v, h = _visible_states(rbm), binary_states(rbm.n_hidden)
    minus_energy = (v @ rbm.a)[:, None] + h @ rbm.b + v @ rbm.W @ h.T
    return softmax(minus_energy, axis=1), softmax(minus_energy, axis=0).T
