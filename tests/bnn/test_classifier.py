import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbmlib import BayesianNeuralNetwork, ConvergenceError, RBMFeatures
from rbmlib.bnn import sampling
from rbmlib.datasets import load_credit

pytestmark = pytest.mark.filterwarnings("ignore:El muestreo no convergió")
X = np.random.default_rng(0).normal(size=(30, 2))
Y = (X[:, 0] > 0).astype(int)


RANDOM = {"check_sample_weight_equivalence_on_dense_data": "Dos corridas solo coinciden hasta su error de Monte Carlo."}


def quick(**settings):
    return BayesianNeuralNetwork(**{"n_hidden": 2, "n_steps": 20, "random_state": 0, "verbose": False, **settings})


@parametrize_with_checks([quick(n_hidden=4)], expected_failed_checks=lambda _: RANDOM)
@pytest.mark.slow
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "labels", [["no", "sí"], [False, True], [-3, 8], [1.0, 2.0], np.array([4, 5], object), [0.5, 1.5], ["a", "b", "c"]]
)
def test_labels_of_any_type(labels):
    y = np.array(labels)[np.argsort(np.argsort(X[:, 0])) * len(labels) // 30]
    model = quick(prior_scale=3, n_steps=60).fit(X, pd.Series(y))
    assert model.classes_.tolist() == list(labels) and np.mean(model.predict(X) == y) > 0.8


def test_uncertainty_splits_the_entropy():
    table = pd.DataFrame(X, index=range(100, 130))
    model = quick().fit(table, np.arange(30) % 3)
    samples, parts = model.predict_proba_samples(table), model.uncertainty(table)
    assert samples.shape == (20 * 16, 30, 3) and parts.index.equals(table.index)
    np.testing.assert_allclose(parts["total"], entropy(model.predict_proba(table), axis=1))
    np.testing.assert_allclose(parts["epistemica"], entropy(samples, samples.mean(axis=0), axis=2).mean(axis=0))
    np.testing.assert_allclose(parts["aleatoria"] + parts["epistemica"], parts["total"])


def test_prediction_memory_does_not_grow_with_the_rows():
    model, peaks = quick().fit(X, Y), []
    for n_rows in (20_000, 80_000):
        tracemalloc.start()
        model.predict_proba(np.zeros((n_rows, 2)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]
    with pytest.raises(ValueError, match="2 GB"):
        model.predict_proba_samples(np.zeros((500_000, 2)))


def test_standardizing_removes_units_and_tames_columns_that_hardly_vary():
    rare = np.column_stack([np.tile(X, (10, 1)), np.full(300, 0.1), 1e-3 * (np.arange(300) < 5)])
    model, rescaled = (quick().fit(rare * factor, np.tile(Y, 10)) for factor in (1, 1024))
    np.testing.assert_allclose(rescaled.predict_proba(rare * 1024), model.predict_proba(rare), atol=1e-6)
    np.testing.assert_array_equal(model.predict_proba(rare + [0, 0, 16, 0]), model.predict_proba(rare))
    assert 3.5 < model.preparation_.read(rare).inputs[:, 3].max() <= 5  # dividida por su desviación, llegaría a 7.7


@pytest.mark.slow
def test_works_after_rbm_features():
    table = load_credit().sample(200, random_state=0)
    y = table.pop("impago")
    pipeline = make_pipeline(RBMFeatures(n_hidden=8, random_state=0), quick()).fit(table, y)
    assert pipeline.predict_proba(table)[:, 1].mean() == pytest.approx(y.mean(), abs=0.03)


def test_default_run_doubles_until_it_converges(monkeypatch):
    monkeypatch.setattr(sampling, "FIRST_RUN", 10)
    found = quick(prior_scale=1, n_steps=None).fit(X, Y).diagnostics_
    assert found.converged and found.n_steps in (80, 160, 320, 640)
    assert 0.8 < found.acceptance < 0.95


@pytest.mark.parametrize("budget", [("STEP_BUDGET", 12), ("GRADIENT_BUDGET", 0), ("WORK_BUDGET", 0)])
def test_a_spent_budget_gives_a_model_and_says_what_it_is(monkeypatch, budget):
    monkeypatch.setattr(sampling, "FIRST_RUN", 12)
    monkeypatch.setattr(sampling, *budget)
    with pytest.warns(ConvergenceWarning, match="promedian caminantes.*filas que el modelo no haya visto") as caught:
        model = quick(n_steps=None).fit(X, Y)
    assert model.diagnostics_.n_steps == 12 and not model.diagnostics_.converged and caught[0].filename == __file__


def test_a_long_fit_says_so_before_its_first_step(monkeypatch, capsys):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("rbmlib.models.sampled.WARMUP_GRADIENTS", 10**9)
    with pytest.raises(KeyboardInterrupt):
        quick(n_steps=None, verbose=True).fit(X, Y, callback=stop)
    assert "puede tardar hasta unos" in capsys.readouterr().err


def test_labels_that_a_file_could_not_hold_are_refused_at_once():
    with pytest.raises(ValueError, match="no son texto ni números. Usa astype"):
        quick().fit(X, pd.Series(pd.cut(X[:, 0], 2)))


def test_short_explicit_run_warns_and_shows_progress(capsys):
    with pytest.warns(ConvergenceWarning, match="Aumenta n_steps"):
        assert quick(verbose=True).fit(X, Y).diagnostics_.n_steps == 20
    assert "Muestreando: 100 %" in capsys.readouterr().err


def test_walkers_that_cannot_move_are_an_error_not_a_model(monkeypatch):
    monkeypatch.setattr(sampling.HamiltonianMove, "tune", lambda move, *_: setattr(move, "step_size", 1e6))
    with pytest.raises(ConvergenceError, match="divergió"):
        quick().fit(X, Y)


@pytest.mark.parametrize("scale", [1e-60, 1e30])
def test_a_scale_beyond_single_precision_is_refused(scale):
    with pytest.raises(ValueError, match="entre 1e-15 y 1e15"):
        quick(prior_scale=scale).fit(X, Y)


def test_interrupted_fit_changes_nothing():
    def interrupt(stage, done, total):
        if stage == "Muestreando":
            raise KeyboardInterrupt

    new, old = quick(), quick().fit(X, Y)
    before = old.predict_proba(X)
    for model in (new, old):
        with pytest.raises(KeyboardInterrupt):
            model.fit(X[:, :1] + 5, np.arange(30) % 3, callback=interrupt)
    np.testing.assert_array_equal(old.predict_proba(X), before)
    with pytest.raises(NotFittedError, match="llama primero a fit"):
        new.predict(X)


@pytest.mark.parametrize("move", sampling.MOVES)
def test_same_seed_same_result_and_no_side_effects(move):
    inputs, state = X.copy(), np.random.get_state()  # noqa: NPY002
    first, second, other = (quick(move=move, random_state=seed).fit(inputs, Y).draws_ for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, second)
    assert not np.array_equal(first, other)
    np.testing.assert_array_equal(inputs, X)
    np.testing.assert_equal(np.random.get_state(), state)  # noqa: NPY002


@pytest.mark.parametrize(
    ("inputs", "y", "cause"),
    [
        (X[:0], Y[:0], "vacíos"),
        (np.where(X > 1, np.inf, X), Y, "infinitos"),
        (X, np.where(Y, np.nan, 0), "faltantes"),
        (X, np.where(Y, None, "a"), "faltantes"),
        (X[:, 0], Y, "dos dimensiones"),
        (X, Y[:5], "mismo número de filas"),
        (X, np.zeros(30), "una sola clase"),
        (X, ["a", "b", np.nan] * 10, "faltantes"),
        (X, np.arange(30), "continuos"),
        (X, np.arange(30) % 14 * 500 + 9000, "BayesianNeuralRegressor"),
        (X, np.arange(30) % 12 / 10, "continuos"),
        (pd.DataFrame({"nombre": [f"cliente {n}" for n in range(30)]}), Y, "identificador"),
        (pd.DataFrame({"alta": pd.date_range("2020", periods=30)}), Y, "fechas"),
        (pd.DataFrame(X, columns=["a", "a"]), Y, "repetidos"),
        (pd.DataFrame(index=range(30)), Y, "vacíos"),
        (X * 1e200, Y, "demasiado grandes"),
    ],
)
def test_bad_data(inputs, y, cause):
    with pytest.raises(ValueError, match=cause):
        quick().fit(inputs, y)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_hidden": 0}, "n_hidden"),
        ({"prior_scale": 0}, "prior_scale"),
        ({"prior_scale": "automática"}, "'auto'"),
        ({"move": "snooker"}, "move"),
        ({"n_walkers": 1}, "n_walkers"),
        ({"n_steps": 0}, "n_steps"),
        ({"move": "de", "n_steps": None}, "n_steps explícito"),
        ({"move": "stretch", "n_walkers": 10}, "al menos 22"),
        ({"n_steps": 10**9}, "2 GB"),
    ],
)
def test_impossible_setting(settings, cause):
    with pytest.raises(ValueError, match=cause):
        quick(**settings).fit(X, Y)


def test_wrong_width_at_prediction():
    with pytest.raises(ValueError, match="número de columnas"):
        quick().fit(X, Y).predict(X[:, :1])
