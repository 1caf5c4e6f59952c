import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbmlib import BayesianRegularizedNetwork
from rbmlib.bnn.regularized import (
    covariance_root,
    effective_parameters,
    jacobian,
    log_evidence,
    reestimate,
    tanh_network,
)
from rbmlib.datasets import load_credit, load_reference

SAVED = Path(__file__).parents[1] / "saved_models"
CREDIT = load_credit()
TABLE, PRICE = CREDIT[["monto", "ingresos", "vivienda"]], CREDIT["precio"]


@pytest.mark.parametrize("seed", range(3))
def test_lands_on_a_fixed_point_of_brnn(seed):
    problem = load_reference("brnn_small")
    model = BayesianRegularizedNetwork(4, random_state=seed).fit(problem["X"], problem["y"])
    run = min(problem["runs"], key=lambda run: abs(run["gamma"] - model.gamma_))
    assert len(model.weights_) == 16
    assert (model.gamma_, model.alpha_, model.beta_) == pytest.approx(
        (run["gamma"], run["alpha"], run["beta"]), rel=0.03
    )
    assert np.abs(model.predict(problem["X_test"]) - run["pred_test"]).mean() < 0.01


def test_formulas_give_the_printed_alpha_and_beta():
    printed = load_reference("brnn_printed")
    errors = 2 * (printed["predictions"] - printed["labels"])  # de [0, 1] a [−1, 1]
    found = reestimate(printed["gamma"], printed["theta"], errors)
    assert found == pytest.approx((printed["alpha"], printed["beta"]), abs=1e-4)


def test_jacobian_and_gamma():
    rng = np.random.default_rng(0)
    theta, X = rng.normal(size=12), rng.normal(size=(7, 2))
    J = np.array([tanh_network(theta + s, X) - tanh_network(theta - s, X) for s in 1e-6 * np.eye(12)]).T / 2e-6
    np.testing.assert_allclose(jacobian(theta, X), J, atol=1e-8)
    gamma = 12 - 0.3 * np.trace(np.linalg.inv(2 * J.T @ J + 0.3 * np.eye(12)))
    assert effective_parameters(J, 0.3, 2) == pytest.approx(gamma)
    assert effective_parameters(J, 0.3, 2, rng.choice([-1, 1], (5000, 12))) == pytest.approx(gamma, rel=0.02)


def test_many_probes_approach_the_exact_trace():
    problem = load_reference("brnn_small")
    exact, probed = (
        BayesianRegularizedNetwork(4, n_starts=1, trace_probes=n, random_state=0).fit(problem["X"], problem["y"]).gamma_
        for n in (None, 2000)
    )
    assert probed != exact and probed == pytest.approx(exact, rel=0.1)


def test_constant_columns_and_target():
    X = np.column_stack([np.linspace(0, 1, 10), np.ones(10)])
    np.testing.assert_allclose(BayesianRegularizedNetwork(random_state=0).fit(X, np.full(10, 3.0)).predict(X), 3)


@pytest.mark.parametrize("n_rows", [3, 12])
def test_laplace_is_exact_in_a_linear_model(n_rows):
    rng, alpha, beta = np.random.default_rng(0), 0.3, 2.0
    J, y = rng.normal(size=(n_rows, 5)), rng.normal(size=n_rows)
    covariance = J @ J.T / (2 * alpha) + np.eye(n_rows) / (2 * beta)  # la de y, con los pesos integrados
    gain = J.T @ np.linalg.inv(covariance) / (2 * alpha)
    found = log_evidence(J, gain @ y, J @ gain @ y - y, alpha, beta)
    assert found == pytest.approx(stats.multivariate_normal(cov=covariance).logpdf(y))
    root = covariance_root(J, alpha, beta)
    np.testing.assert_allclose(root @ root.T, (np.eye(5) - gain @ J) / (2 * alpha), atol=1e-12)


def test_evidence_and_deviation_match_quadrature():
    x = np.repeat(np.linspace(-1, 1, 8), 5)
    y = np.clip(np.tanh(2 * x) + np.random.default_rng(0).normal(0, 0.2, 40), -0.9, 0.9) / 0.9  # ya va de −1 a 1
    model = BayesianRegularizedNetwork(1, random_state=0).fit(x[:, None], 100 + 7 * y)
    axes = [np.linspace(-span, span, 41) + weight for weight, span in zip(model.weights_, [0.3, 0.4, 1.5], strict=True)]
    w, c, u = (axis.reshape(-1, 1) for axis in np.meshgrid(*axes))
    f, noise = w * np.tanh(c + u * x), (2 * model.beta_) ** -0.5
    prior = stats.norm(0, (2 * model.alpha_) ** -0.5).pdf(np.hstack([w, c, u])).prod(axis=1)
    mass = prior * stats.norm(100 + 7 * f, 7 * noise).pdf(100 + 7 * y).prod(axis=1)
    assert model.log_evidence_ == pytest.approx(np.log(mass.sum() * np.prod(np.diff(axes)[:, 0])), abs=0.1)
    doubt = np.average((f - np.average(f, 0, mass)) ** 2, 0, mass)
    found = (model.predict(x[:, None], return_std=True)[1] / 7) ** 2 - noise**2
    np.testing.assert_allclose(found, doubt, rtol=0.15)


def parabola(rng):
    X = rng.uniform(-1, 1, (600, 1))
    return X, X[:, 0] ** 2 + rng.normal(0, 0.03, 600), 100, 0.97


def few_rows(rng):
    X = rng.normal(size=(600, 20))
    return X, X[:, 0] + 0.5 * X[:, 1] + rng.normal(0, 0.5, 600), 30, 0.3


def houses(rng):
    X = np.column_stack([rng.lognormal(4.5, 0.6, 600), rng.integers(1, 6, 600), rng.uniform(0, 60, 600)])
    return X, 2 * X[:, 0] * np.exp(X[:, 1:] @ [0.1, -0.01] + rng.normal(0, 0.2, 600)), 150, 0.76


@pytest.mark.parametrize("problem", [parabola, few_rows, houses])
@pytest.mark.slow
def test_no_seed_is_far_worse_than_the_best(problem):
    X, y, n, floor = problem(np.random.default_rng(0))
    models = [BayesianRegularizedNetwork(random_state=seed).fit(X[:n], y[:n]) for seed in range(5)]
    scores = [model.score(X[n:], y[n:]) for model in models]
    assert min(scores) > max(floor, max(scores) - 0.06)  # en houses, dos modas dan 0.77 y 0.82
    assert problem is not houses or all(model.predict(X).min() > 0 for model in models)


def test_columns_named_by_years_are_matched_by_name():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=[2023, 2024])
    y = X[2024] - X[2023]
    assert reloaded(BayesianRegularizedNetwork(1, random_state=0).fit(X, y)).score(X[[2024, 2023]], y) > 0.99


def reloaded(model):
    model.save_model(file := io.BytesIO())
    return BayesianRegularizedNetwork.load_model(file)


@pytest.fixture(scope="module")
def priced():
    return BayesianRegularizedNetwork(n_starts=3, random_state=0).fit(TABLE[:300], PRICE[:300])


def test_an_unknown_cell_is_averaged_over_the_training_values(priced):
    rows = TABLE[300:302]
    with pytest.warns(UserWarning, match="«monto» tiene 1 fila con un faltante"):
        mean, deviation = priced.predict(rows.assign(monto=rows["monto"] * [1, np.nan]), return_std=True)
    np.testing.assert_allclose([mean[0], deviation[0]], np.ravel(priced.predict(rows[:1], return_std=True)))
    typical = [part.mean() for part in np.array_split(np.sort(TABLE["monto"][:300]), 16)]
    means, deviations = priced.predict(rows.iloc[[1] * 16].assign(monto=typical), return_std=True)
    assert [mean[1], deviation[1] ** 2] == pytest.approx([means.mean(), means.var() + np.mean(deviations**2)])


def test_a_prediction_neither_jumps_nor_freezes_beyond_the_data():
    rng = np.random.default_rng(0)
    x = rng.normal(100, 10, (400, 1))
    model = BayesianRegularizedNetwork(random_state=0).fit(x, 3 * x[:, 0] + rng.normal(0, 5, 400))
    with pytest.warns(UserWarning, match="muy lejos"):
        mean, deviation = model.predict(np.arange(130.0, 400, 5)[:, None], return_std=True)
    assert (np.diff(mean) > 0).all() and np.diff(mean).max() < 20 and (np.diff(deviation[:14]) > 0).all()


def test_a_deviation_is_refused_when_few_rows_are_left_for_the_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 20))
    model = BayesianRegularizedNetwork(n_starts=3, random_state=0).fit(X, X.sum(axis=1) + rng.normal(0, 0.5, 50))
    assert model.gamma_ > 35 and model.predict(X).shape == (50,)
    with pytest.raises(ValueError, match="parámetros efectivos.*medir el ruido"):
        reloaded(model).predict(X, return_std=True)


def test_a_slow_fit_shows_a_bar(monkeypatch, capsys):
    monkeypatch.setattr("rbmlib.models.brnn.QUIET_SECONDS", 0)
    BayesianRegularizedNetwork(1, n_starts=2, random_state=0).fit(TABLE[:60], PRICE[:60])
    assert "2/2 arranques" in capsys.readouterr().err


def test_the_model_comes_back_whole(priced):
    loaded = reloaded(priced)
    np.testing.assert_array_equal(loaded.predict(TABLE[:300], True), priced.predict(TABLE[:300], True))
    assert vars(loaded).keys() == vars(priced).keys() and loaded.get_params() == priced.get_params()
    assert loaded.log_evidence_ == priced.log_evidence_


def test_the_file_has_no_extreme_value():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 2)), rng.normal(size=50)
    BayesianRegularizedNetwork(1, n_starts=1, random_state=0).fit(X, y).save_model(file := io.BytesIO())
    stored = np.load(io.BytesIO(file.getvalue()))
    centers, radii = np.column_stack([stored["x_range"], stored["y_range"]])
    seen = np.column_stack([stats.zscore(X), y])
    assert np.abs([centers - radii - seen.min(axis=0), centers + radii - seen.max(axis=0)]).min() > 1e-4


@pytest.mark.filterwarnings("ignore:La columna")
def test_a_saved_file_gives_what_it_gave():
    expected = json.loads((SAVED / "v3_brnn.json").read_text(encoding="utf-8"))
    model = BayesianRegularizedNetwork.load_model(SAVED / "v3_brnn.npz")
    rows = pd.DataFrame(expected["rows"])
    found = np.array(model.predict(rows, return_std=True))
    np.testing.assert_allclose(found[:, :2], [expected["mean"][:2], expected["deviation"][:2]])
    # El tercer monto es muy lejano, y se queda en el borde.
    np.testing.assert_allclose(found[:, 2], np.ravel(model.predict(rows[2:].assign(monto=5000), return_std=True)))
    assert model.log_evidence_ == expected["log_evidence"]


@pytest.mark.filterwarnings("ignore:α y β seguían")
@parametrize_with_checks([BayesianRegularizedNetwork(n_starts=2)])
def test_estimator_checks(estimator, check):
    check(estimator)
