"""Las dos redes con tablas como las de un analista: texto, faltantes, errores de unidades, archivos y ArviZ."""

import io
import warnings

import arviz_stats
import numpy as np
import pandas as pd
import pytest
import xarray
from scipy import stats
from sklearn.metrics import log_loss

from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor
from rbmlib.datasets import load_credit

pytestmark = pytest.mark.filterwarnings("ignore:El muestreo no convergió", "ignore:La columna")
CREDIT = load_credit().sample(frac=1, random_state=0)
X, Y = CREDIT.drop(columns="impago"), CREDIT["impago"]
QUICK = {"n_hidden": 3, "n_steps": 30, "random_state": 0, "verbose": False}


@pytest.fixture(scope="module")
def network():
    return BayesianNeuralNetwork(random_state=0, verbose=False).fit(X[:500], Y[:500])


@pytest.fixture(scope="module")
def regression():
    return BayesianNeuralRegressor(**QUICK).fit(X[:200].drop(columns="precio"), X["precio"][:200])


def test_the_raw_credit_table_gives_good_probabilities(network):
    assert network.diagnostics_.converged and set(network.relevance_.index) == set(X)
    assert log_loss(Y[500:], network.predict_proba(X[500:])) < 0.45  # sin mirar las columnas, 0.59


def test_intervals_are_the_quantiles_of_the_samples(network):
    rows = X[500:900]
    low, high = network.predict_proba_interval(rows, level=0.8)
    samples = network.predict_proba_samples(rows)
    assert low.shape == high.shape == (400, 2)
    np.testing.assert_allclose([(samples < low).mean(axis=0), (samples > high).mean(axis=0)], 0.1, atol=0.005)


def test_a_huge_loan_stays_risky_and_is_pointed_out(network):
    amounts = np.geomspace(1000, 50_000, 120)
    with pytest.warns(UserWarning, match="«monto» tiene 30 filas con un valor muy lejos"):
        risk = np.array([network.predict_proba(X[500:530].assign(monto=amount))[:, 1] for amount in amounts])
    assert np.abs(np.diff(risk, axis=0)).max() < 0.06  # sin saltos
    assert (risk[amounts >= 7000] > 0.5).all() and risk[-1].mean() > 0.85


def test_an_unknown_cell_is_averaged_over_the_training_values(network):
    rows = X[500:550]
    with pytest.warns(UserWarning, match="«monto» tiene 50 filas con un faltante"):
        risk, doubt = network.predict_proba(rows.assign(monto=np.nan)), network.uncertainty(rows.assign(monto=np.nan))
    assert doubt["epistemica"].mean() > network.uncertainty(rows)["epistemica"].mean()
    seen = X["monto"][:500].quantile((np.arange(20) + 0.5) / 20)
    np.testing.assert_allclose(risk, np.mean([network.predict_proba(rows.assign(monto=x)) for x in seen], 0), atol=0.02)


@pytest.mark.parametrize("factor", [1000, np.nan])
def test_a_strange_cell_widens_only_its_own_interval(regression, factor):
    rows = X[200:202].drop(columns="precio")
    before = np.ptp(regression.predict_interval(rows), axis=0)
    after = np.ptp(regression.predict_interval(rows.assign(monto=rows["monto"] * [1, factor])), axis=0)
    assert after[0] == pytest.approx(before[0]) and after[1] > 1.2 * before[1]


@pytest.mark.parametrize("step", [1, 500])
def test_whole_number_prices_are_sent_to_the_regressor(step):
    with pytest.raises(ValueError, match="usa BayesianNeuralRegressor"):
        BayesianNeuralNetwork().fit(X[["monto"]], X["precio"] // 50 * step)


@pytest.mark.parametrize("labels", [np.arange(26), np.arange(1, 27), list("abcdefghijklmnopqrstuvwxyz")])
def test_many_true_classes_are_accepted(labels):
    assert len(BayesianNeuralNetwork(**QUICK).fit(X[["monto"]][:130], np.tile(labels, 5)).classes_) == 26


@pytest.mark.slow
def test_a_label_with_six_unequal_classes_gives_a_result():
    table = CREDIT.dropna(subset="vivienda")
    inputs, y = table.drop(columns="vivienda"), table["vivienda"]
    model = BayesianNeuralNetwork(4, random_state=0, verbose=False).fit(inputs[:500], y[:500])
    assert log_loss(y[500:], model.predict_proba(inputs[500:])) < 0.7 * stats.entropy(y.value_counts())


def test_the_unknown_cells_are_named_by_row_and_column(regression):
    rows = X[200:203].assign(monto=X["monto"][200:203] * [1, 1000, 1], empleo=["fijo", "fijo", "nuevo"])
    marks = regression.unknown_cells(rows[rows.columns[::-1]]).stack()
    assert marks[marks].index.tolist() == [(rows.index[1], "monto"), (rows.index[2], "empleo")]


@pytest.mark.filterwarnings("ignore:Solo .* cadenas cuentan")
def test_the_regressor_comes_back_whole(regression):
    rows = X[200:260].assign(empleo="nuevo", monto=X["monto"] * np.resize([1, 1000], len(X)))
    evidence = regression.log_evidence(300)
    regression.save_model(file := io.BytesIO())
    loaded = BayesianNeuralRegressor.load_model(file)
    np.testing.assert_array_equal(loaded.predict_interval(rows), regression.predict_interval(rows))
    pd.testing.assert_series_equal(loaded.relevance_, regression.relevance_)
    assert (loaded.noise_, loaded.diagnostics_) == (regression.noise_, regression.diagnostics_)
    assert loaded.get_params() == regression.get_params() and loaded.log_evidence(300) == evidence
    assert loaded.target_name_ == "precio"
    with pytest.raises(ValueError, match="contiene una BayesianNeuralRegressor"):
        BayesianNeuralNetwork.load_model(file)


def test_the_classifier_comes_back_with_every_kind_of_column(mixed_table):
    model = BayesianNeuralNetwork(**QUICK).fit(mixed_table, mixed_table["importe"] > 3000)
    model.save_model(file := io.BytesIO())
    loaded = BayesianNeuralNetwork.load_model(file)
    np.testing.assert_array_equal(loaded.predict_proba(mixed_table.iloc[:, ::-1]), model.predict_proba(mixed_table))
    assert loaded.relevance_.index[0] == "importe" and loaded.n_features_in_ == mixed_table.shape[1]


@pytest.fixture(scope="module")
def az():
    with warnings.catch_warnings(action="ignore"):
        import arviz
    return arviz


def for_arviz(az, tree):
    """La serie 0 de ArviZ, la única que hay para Python 3.11, lee otro tipo."""
    assert type(tree) is xarray.DataTree
    return az.from_datatree(tree) if az.__version__.startswith("0.") else tree


def leave_one_out(az, model, X, y):
    result = az.loo(for_arviz(az, model.to_arviz(X, y)))
    return getattr(result, "elpd", None) or result.elpd_loo  # el nombre cambió en ArviZ 1


@pytest.mark.parametrize("kind", [BayesianNeuralNetwork, BayesianNeuralRegressor])
def test_arviz_loo_matches_refitting_without_each_row(kind, az):
    x = np.linspace(-2, 2, 12)[:, None]
    y = x[:, 0] + np.random.default_rng(0).normal(0, 1, 12)
    y = y if kind is BayesianNeuralRegressor else np.where(y > 0, "sí", "no")
    model = kind(1, 1.0, standardize=False, n_steps=500, random_state=0, verbose=False)
    model = (model.set_params(noise="constant") if kind is BayesianNeuralRegressor else model).fit(x, y)
    # Con muestras de la distribución a priori, p(yₙ | las demás) = p(todas) / p(las demás).
    u, c, w, w0 = np.random.default_rng(0).normal(size=(4, 400_000, 1))
    f = w0 + w * stats.logistic.cdf(u * x[:, 0] + c)
    each = stats.norm(f, model.noise_).pdf(y) if y.dtype == float else stats.logistic.cdf(np.where(y == "sí", f, -f))
    everything = each.prod(axis=1, keepdims=True)
    assert leave_one_out(az, model, x, y) == pytest.approx(
        np.log(everything.mean() / (everything / each).mean(axis=0)).sum(), abs=0.15
    )


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_arviz_compares_models_and_has_their_predictions(network, az):
    blind = BayesianNeuralNetwork(**QUICK).fit(X[["plazo"]][:500], Y[:500])
    trees = {"todo": network.to_arviz(X[:500], Y[:500]), "plazo": blind.to_arviz(X[:500], Y[:500])}
    converted = {name: for_arviz(az, tree) for name, tree in trees.items()}
    assert az.compare(converted).index.tolist() == arviz_stats.compare(trees).index.tolist() == ["todo", "plazo"]
    tree, p = trees["todo"], network.predict_proba(X[:500])
    np.testing.assert_array_equal(tree["posterior"]["theta"][3, 7], network.draws_[7, 3])
    np.testing.assert_allclose(tree["posterior"]["p"].mean(["chain", "draw"]), p)
    np.testing.assert_allclose(tree["posterior_predictive"]["y"].mean(["chain", "draw"]), p[:, 1], atol=0.05)
    with pytest.raises(ValueError, match="«7», que no estaba en fit"):
        network.to_arviz(X[:2], [0, 7])
