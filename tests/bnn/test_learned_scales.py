"""Las escalas que elige la evidencia, contra la cuadratura y en tablas donde se sabe qué importa."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, log_expit
from sklearn.datasets import make_moons
from sklearn.metrics import log_loss

from rbmlib import BayesianNeuralNetwork
from rbmlib.bnn.evidence import annealed_log_evidence
from rbmlib.bnn.network import Network
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.prior import ScaleModel
from rbmlib.bnn.warmup import warm_up

X = np.linspace(-2, 2, 24)[:, None]
GRID = np.sinh(np.linspace(-3.6, 3.6, 45))  # más fina cerca de 0, donde caben las escalas pequeñas


@pytest.fixture(scope="module", params=["con señal", "sin señal"])
def quadrature(request):
    """Una red de cuatro pesos, (u, c, w, w₀): sus etiquetas, y su verosimilitud en una malla."""
    p = expit(3 * X[:, 0] - 1) if request.param == "con señal" else 0.5
    y = np.random.default_rng(1).random(len(X)) < p
    u, c, w, w0 = np.meshgrid(*[GRID] * 4, indexing="ij", sparse=True)
    signs = 2 * y - 1
    return y, np.exp(sum(log_expit(s * (w0 + w * expit(u * x + c))) for x, s in zip(X[:, 0], signs, strict=True)))


def cell_weights(scales):
    return [np.gradient(GRID) * np.exp(-((GRID / s) ** 2) / 2) / (s * np.sqrt(2 * np.pi)) for s in scales]


def log_evidence(likelihood, scales):
    for weights in cell_weights(scales):
        likelihood = np.tensordot(weights, likelihood, 1)
    return np.log(likelihood)


def objective(likelihood, scales):
    """La log-evidencia más la log-densidad de los factores. Los tres de la primera capa solo entran por dos sumas."""
    first, second = np.log(scales[:2] / 2), np.log(scales[2] / 6)
    return log_evidence(likelihood, scales) - (first @ np.linalg.solve([[2, 1], [1, 2]], first) + second**2) / 2


@pytest.mark.slow
def test_gradient_is_that_of_the_evidence(quadrature):
    (_, likelihood), rng = quadrature, np.random.default_rng(0)
    model, log_factors = ScaleModel(Network(1, 1), np.array([0])), np.array([-0.2, -0.6, 0.3, -0.4])
    mass = likelihood * np.einsum("a,b,c,d", *cell_weights(model.scales(log_factors)))
    cells = rng.choice(mass.size, 200_000, p=mass.ravel() / mass.sum())
    theta = GRID[np.column_stack(np.unravel_index(cells, mass.shape))]

    def target(point):
        return log_evidence(likelihood, model.scales(point)) - point @ point / 2

    expected = [(target(log_factors + step) - target(log_factors - step)) / 2e-4 for step in 1e-4 * np.eye(4)]
    np.testing.assert_allclose(model.gradient(log_factors, theta), expected, atol=0.03)


def test_learned_scales_reach_the_maximum_of_the_evidence(quadrature):
    y, likelihood = quadrature
    network, rng = Network(1, 1), np.random.default_rng(0)
    posterior = warm_up(Posterior(network, X, y), 16, rng, scale_model=ScaleModel(network, np.array([0]))).posterior
    scales = posterior.prior.scale
    best = minimize(lambda logs: -objective(likelihood, np.exp(logs)[[0, 1, 2, 2]]), np.zeros(3), bounds=[(-2, 2)] * 3)
    assert objective(likelihood, scales) > -best.fun - 0.1
    assert objective(likelihood, np.array([2.0, 2, 6, 6])) < -best.fun - 0.15  # de donde partió
    np.testing.assert_allclose(np.log(scales[:3]), best.x, atol=0.5)  # su a priori mide 1 o más
    estimate = annealed_log_evidence(posterior, rng, 300, 32)
    assert estimate.value == pytest.approx(log_evidence(likelihood, scales), abs=0.2)


def test_each_factor_moves_its_own_weights_and_has_the_slope_of_their_density():
    network, rng = Network(3, 2, direct=True, noise_output=True), np.random.default_rng(0)
    model, point = ScaleModel(network, np.array([0, 1, 1])), rng.normal(size=7)
    moved = [np.flatnonzero(model.scales(point + step) != model.scales(point)).tolist() for step in np.eye(7)]
    assert moved == [[*range(8)], [8, 9, 13], [0, 4, 10], [1, 2, 5, 6, 11, 12], [3, 7], [10, 11, 12], [14, 15, 16]]
    theta = rng.normal(size=(5, 17))

    def target(point):
        return stats.norm(0, model.scales(point)).logpdf(theta).sum(axis=1).mean() - point @ point / 2

    np.testing.assert_allclose(model.gradient(point, theta), approx_fprime(point, target), rtol=1e-4, atol=1e-4)


@pytest.mark.slow
def test_the_two_real_inputs_stand_out_among_eight_of_noise():
    moons, y = make_moons(2200, noise=0.2, random_state=0)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2200, 8))).assign(a=moons[:, 0], b=moons[:, 1], fija=1)
    model = BayesianNeuralNetwork(random_state=0, verbose=False).fit(table[:200], y[:200])
    assert log_loss(y[200:], model.predict_proba(table[200:])) <= 0.13
    assert set(model.relevance_.index[:2]) == {"a", "b"} and model.relevance_["fija"] == 0


@pytest.mark.filterwarnings("ignore:El muestreo no convergió")
def test_a_number_is_the_scale_of_every_weight():
    model = BayesianNeuralNetwork(2, 1.7, n_steps=10, verbose=False).fit(X, X[:, 0] > 0)
    assert (model.prior_scale_ == 1.7).all() and model.relevance_.tolist() == [1.7]
