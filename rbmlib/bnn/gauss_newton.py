"""La aproximación de Laplace de una red, con la curvatura de Gauss-Newton (capítulo 14)."""

import numpy as np

from rbmlib.bnn.network import Network, with_ones
from rbmlib.bnn.posterior import Posterior


def laplace(posterior: Posterior, mode: np.ndarray, rng: np.random.Generator, n_networks: int = 1000) -> np.ndarray:
    """Muestras de la normal centrada en el máximo ``mode``, (pesos,): forma (redes, pesos).

    Describen la red linealizada en ``mode``, así que se predice con ``linearized``. La curvatura ocupa pesos² números.
    """
    from scipy.linalg import cholesky, solve_triangular

    J = _jacobian(posterior.network, mode, posterior.X)
    f = posterior.outputs(mode[None]).astype(float)
    targets = posterior.likelihood.targets(posterior.y)
    nudges = 1e-5 * np.eye(f.shape[1])[:, :, None]
    below, above = (posterior.likelihood.derivative(f + sign * nudges, targets) for sign in (-1, 1))
    bend = posterior.power * (below - above).T / 2e-5  # −∂² log p(y dado f) / ∂f²: (filas, salidas, salidas)
    curvature = np.tensordot(J, bend @ J, axes=([0, 1], [0, 1])) + np.diag(posterior.prior.scale**-2.0)
    return mode + solve_triangular(cholesky(curvature), rng.standard_normal((n_networks, len(mode))).T).T


def linearized(network: Network, mode: np.ndarray, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """``network.logits``, desarrollada hasta el primer orden en los pesos alrededor de ``mode``."""
    return network.logits(mode[None], X) + np.inner(theta - mode, _jacobian(network, mode, X))


def _jacobian(network: Network, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """∂f/∂θ: forma (filas, salidas, pesos)."""
    copies = np.tile(theta, (network.n_outputs, 1))
    each_output = np.eye(network.n_outputs)[:, :, None]
    return np.array([network.backward(copies, with_ones(row[None]), lambda f: each_output) for row in X])
