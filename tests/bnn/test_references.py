"""Con el muestreo por defecto, la red coincide con NUTS y con la cuadratura."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import kurtosis

from rbmlib import BayesianNeuralNetwork
from rbmlib.bnn.posterior import Posterior
from rbmlib.datasets import load_reference


def fit(problem, **settings):
    model = BayesianNeuralNetwork(
        problem["n_hidden"], problem["prior_scale"], standardize=False, random_state=0, verbose=False, **settings
    )
    return model.fit(problem["X"], problem["y"])


@pytest.mark.parametrize("name", ["quadrature_tiny", "nuts_small", "nuts_moons", "nuts_digits_3_8"])
@pytest.mark.slow
def test_predictive_mean_and_spread(name):
    problem = load_reference(name)
    model = fit(problem)
    assert model.diagnostics_.rhat <= 1.01 and model.diagnostics_.ess >= 400
    np.testing.assert_allclose(model.predict_proba(problem["X_test"])[:, 1], problem["p_mean"], atol=0.03)
    if "p_sd" in problem:
        samples = model.predict_proba_samples(problem["X_test"])[..., 1]
        ratio = samples.std(axis=0) / problem["p_sd"]
        assert ratio.mean() == pytest.approx(1, abs=0.02)
        # Donde p es casi 0 o casi 1, unas pocas muestras deciden la desviación típica, también las de NUTS:
        # su error de Monte Carlo, que crece con la curtosis, puede pasar él solo del 10 %.
        noise = np.sqrt((kurtosis(samples, fisher=False) - 1) / (4 * model.diagnostics_.ess))
        np.testing.assert_array_less(np.abs(ratio - 1), np.maximum(0.1, 4 * noise))
        longer = fit(problem, n_steps=1000).predict_proba_samples(problem["X_test"])[..., 1].std(axis=0)
        np.testing.assert_allclose((longer / problem["p_sd"])[problem["p_sd"] >= 0.05], 1, atol=0.1)


@pytest.mark.filterwarnings("ignore:El muestreo no convergió")
@pytest.mark.parametrize("move", ["stretch", "de"])
@pytest.mark.slow
def test_emcee_moves_agree_with_quadrature(move):
    problem = load_reference("quadrature_tiny")
    model = fit(problem, move=move, n_steps=4000)
    assert model.draws_.shape[1] == 2 * 4 + 2
    np.testing.assert_allclose(model.predict_proba(problem["X_test"])[:, 1], problem["p_mean"], atol=0.03)


def test_evidence():
    problem = load_reference("nuts_small")
    estimate = fit(problem).log_evidence()
    assert abs(estimate.value - problem["log_evidence"]) < 4 * estimate.error < 0.2


def test_three_classes_against_importance_sampling_from_the_prior():
    X, y = np.linspace(-2, 2, 9)[:, None], np.array([0, 0, 0, 1, 1, 2, 1, 2, 2])
    model = fit({"X": X, "y": y, "n_hidden": 2, "prior_scale": 1.5})
    theta = np.random.default_rng(0).normal(0, 1.5, (200_000, model.network_.n_weights))
    log_weights = Posterior(model.network_, X, y).log_likelihood(theta)
    expected = np.average(model.network_.probabilities(theta, X), axis=0, weights=np.exp(log_weights))
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=0.02)
    assert model.log_evidence(300).value == pytest.approx(logsumexp(log_weights) - np.log(len(theta)), abs=0.15)
