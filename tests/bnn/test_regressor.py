"""El regresor con ruido constante, contra el modelo lineal conjugado y contra NumPyro."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import trapezoid
from scipy.special import expit, logsumexp, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbmlib import BayesianNeuralRegressor
from rbmlib.bnn import warmup
from rbmlib.bnn.uncertainty import mixture_quantile, sample_quantiles

pytestmark = pytest.mark.filterwarnings("ignore:El muestreo no convergió")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2))
Y = 50 + X @ [6, -3] + RNG.normal(0, 4, 60)


def regressor(*args, **settings):
    return BayesianNeuralRegressor(*args, **{"noise": "constant", "random_state": 0, "verbose": False, **settings})


@pytest.fixture(scope="module")
def linear():
    return regressor().fit(X, Y)


RANDOM = {"check_sample_weight_equivalence_on_dense_data": "Dos corridas solo coinciden hasta su error de Monte Carlo."}


@pytest.mark.slow
@parametrize_with_checks([regressor(3, n_steps=10, noise="auto")], expected_failed_checks=lambda _: RANDOM)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setattr(warmup, "NOISE_STEPS", 20)
    monkeypatch.setattr(warmup, "SHUT_STEPS", 20)
    monkeypatch.setattr(warmup, "OPEN_STEPS", 5)
    check(estimator)


def test_one_unit_is_a_conjugate_linear_model_for_each_first_layer():
    """Dados u y c, f = w σ(ux + c) + w₀ es lineal en sus pesos. La malla solo tiene que recorrer (u, c)."""
    x, new, scale = np.linspace(-2, 2, 15), np.array([-4.0, 0.3, 3]), 1.5
    y = np.tanh(x) + np.random.default_rng(0).normal(0, 0.4, 15)
    model = regressor(1, scale, standardize=False, n_steps=1500).fit(x[:, None], y)
    u, c = (axis.reshape(-1, 1) for axis in np.meshgrid(*[np.linspace(-8, 8, 121)] * 2))
    hidden = expit(u * np.append(x, new) + c)
    joint = scale**2 * (hidden[:, :, None] * hidden[:, None] + 1) + model.noise_**2 * np.eye(18)
    inverse, cross = np.linalg.inv(joint[:, :15, :15]), joint[:, 15:, :15]
    log_terms = (np.linalg.slogdet(inverse / (2 * np.pi))[1] - y @ inverse @ y) / 2
    log_terms += stats.norm(0, scale).logpdf([u, c]).sum(axis=0)[:, 0] + 2 * np.log(16 / 120)
    variance = np.diagonal(joint[:, 15:, 15:] - cross @ inverse @ cross.swapaxes(1, 2), axis1=1, axis2=2)
    each, weights = stats.norm(cross @ inverse @ y, np.sqrt(variance)), softmax(log_terms)

    mean, deviation = model.predict(new[:, None], return_std=True)
    np.testing.assert_allclose(mean, weights @ each.mean(), atol=0.015)
    np.testing.assert_allclose(deviation**2 + mean**2, weights @ (variance + each.mean() ** 2), rtol=0.025)
    low, high = model.predict_interval(new[:, None], level=0.8)
    np.testing.assert_allclose([weights @ each.cdf(low), weights @ each.sf(high)], 0.1, atol=0.006)
    density = np.log(weights @ each.pdf([-1, 0, 1]))
    np.testing.assert_allclose(model.log_predictive_density(new[:, None], [-1, 0, 1]), density, atol=0.025)
    assert model.log_evidence(300).value == pytest.approx(logsumexp(log_terms), abs=0.25)


def test_on_a_plane_it_gives_the_intervals_of_the_linear_model(linear):
    new = np.random.default_rng(1).uniform(-1, 1, (30, 2))
    design, ahead = (np.column_stack([rows, np.ones(len(rows))]) for rows in (X, new))
    weights, (squares,), *_ = np.linalg.lstsq(design, Y)
    noise = np.sqrt(squares / 57)
    spread = noise * np.sqrt(1 + np.diag(ahead @ np.linalg.solve(design.T @ design, ahead.T)))
    expected = stats.t(57, ahead @ weights, spread).interval(0.9)
    np.testing.assert_allclose(linear.predict_interval(new), expected, atol=0.25 * noise)
    assert linear.noise_ == pytest.approx(noise, rel=0.05)


def test_a_small_network_agrees_with_numpyro():
    nuts = json.loads(Path(__file__).with_name("nuts_regression.json").read_text(encoding="utf-8"))
    x, new = (np.array(nuts[name])[:, None] for name in ("x", "x_test"))
    model = regressor(nuts["n_hidden"], nuts["prior_scale"], standardize=False).fit(x, nuts["y"])
    curves, spread = model.predict_samples(new), np.array(nuts["f_sd"])
    assert model.diagnostics_.converged and model.noise_ == pytest.approx(nuts["noise"], rel=0.03)
    np.testing.assert_array_less(np.abs(curves.mean(axis=0) - nuts["f_mean"]), 0.12 * spread)
    np.testing.assert_allclose(curves.std(axis=0), spread, rtol=0.08)
    np.testing.assert_allclose(model.predict_interval(new), nuts["interval"], atol=0.06)


@pytest.mark.parametrize("noise", [1e-3, 0.1, 1, 30])
@pytest.mark.parametrize("probability", [1e-4, 0.05, 0.5, 0.975])
def test_mixture_quantile_inverts_the_distribution(noise, probability):
    rng = np.random.default_rng(0)
    means = np.hstack([rng.normal(size=(300, 5)), rng.lognormal(0, 2, (300, 5)), rng.choice([-9.0, 9], (300, 5))])
    found = stats.norm(means, noise).cdf(mixture_quantile(means, noise, probability)).mean(axis=0)
    np.testing.assert_allclose(found, probability, rtol=2e-3)


@pytest.mark.parametrize("n_samples", [1, 2, 37])
def test_sample_quantiles_are_those_of_numpy(n_samples):
    samples, levels = np.random.default_rng(0).random((n_samples, 4, 3)), (0.0, 0.05, 0.5, 1.0)
    np.testing.assert_allclose(sample_quantiles(samples, levels), np.quantile(samples, levels, axis=0))


def test_the_density_is_in_the_units_of_y(linear):
    grid = np.linspace(10, 90, 400)
    density = np.exp(linear.log_predictive_density(np.tile(X[:1], (400, 1)), grid))
    mean, deviation = linear.predict(X[:1], return_std=True)
    moments = [trapezoid(density * (grid - mean) ** power, grid) for power in (0, 1, 2)]
    np.testing.assert_allclose(moments, [1, 0, deviation[0] ** 2], atol=1e-6)


def test_other_units_give_the_same_model():
    plain, scaled = (regressor(2, n_steps=20).fit(X, factor * Y) for factor in (1, 1024))
    np.testing.assert_allclose(scaled.predict_interval(X), 1024 * np.array(plain.predict_interval(X)))
    assert scaled.log_evidence().value == pytest.approx(plain.log_evidence().value - 60 * np.log(1024))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["auto", "constant"])
def test_many_columns_and_few_rows_do_not_hide_the_noise(kind):
    found = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        inputs = rng.normal(size=(360, 20))
        y = inputs[:, :3].sum(axis=1) + rng.normal(0, 0.5, 360)
        model = regressor(n_steps=40, noise=kind).fit(inputs[:60], y[:60])
        low, high = model.predict_interval(inputs[60:])
        found.append([model.noise_, np.mean((low < y[60:]) & (y[60:] < high))])
    noise, coverage = np.mean(found, axis=0)
    assert 0.45 < noise < 0.65 and 0.85 < coverage < 0.97


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["auto", "constant"])
def test_without_noise_the_run_stops_and_says_that_it_did_not_converge(noise):
    x = np.linspace(-2, 2, 60)[:, None]
    with pytest.warns(ConvergenceWarning):
        model = regressor(6, noise=noise).fit(x, x[:, 0] ** 2)
    np.testing.assert_allclose(model.predict(x[:-1] + 0.03), (x[:-1, 0] + 0.03) ** 2, atol=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["auto", "constant"])
def test_a_constant_is_predicted(noise):
    np.testing.assert_allclose(
        regressor(2, n_steps=20, noise=noise).fit(X, np.full(60, 0.1)).predict(X), 0.1, atol=0.01
    )


def test_interval_memory_does_not_grow_with_the_draws_of_every_row():
    model, peaks = regressor(2, n_steps=20).fit(X, Y), []
    for n_rows in (10_000, 40_000):
        tracemalloc.start()
        model.predict_interval(np.zeros((n_rows, 2)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]
    with pytest.raises(ValueError, match="2 GB"):
        model.predict_samples(np.zeros((10**6, 2)))


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.where(Y > 55, np.nan, Y), "faltantes"),
        (["alto", "bajo"] * 30, "«y» debe ser numérica"),
        (pd.Series(["1.250"] * 60), "«1.250»"),
        (pd.Series(pd.date_range("2020", periods=60)), "fechas"),
        (Y * 1e200, "demasiado grandes"),
        (Y[:5], "mismo número de filas"),
    ],
)
def test_bad_target(y, cause, linear):
    for method in (regressor().fit, linear.log_predictive_density):
        with pytest.raises(ValueError, match=cause):
            method(X, y)


@pytest.mark.parametrize("level", [0, 1, 90, np.nan, "0.9"])
def test_bad_level(level, linear):
    with pytest.raises(ValueError, match="level debe estar entre 0 y 1"):
        linear.predict_interval(X, level)
