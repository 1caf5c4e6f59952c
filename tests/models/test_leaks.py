"""Ni el archivo de un modelo ni su ``pickle`` dan el dato de una fila."""

import copy
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from rbmlab.holdout import hold_out
from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor, BayesianRegularizedNetwork, RBMFeatures
from rbmlib.fidelity import gaussian_copula
from rbmlib.rbm.encoding.bins import summarize
from rbmlib.tables.preparation import Preparation

pytestmark = pytest.mark.filterwarnings("ignore:El muestreo no convergió", "ignore:α y β")


def machine(X, **settings):
    return RBMFeatures(n_hidden=2, n_epochs=1, random_state=0, **settings).fit(X).machine_


def header(model):
    model.save_model(file := io.BytesIO())
    return np.load(io.BytesIO(file.getvalue()))["header"].tobytes().decode()


def stored_numbers(model):
    numbers = []
    json.loads(header(model), parse_float=numbers.append, parse_int=numbers.append)
    return np.array(numbers, float)


def network(**settings):
    return BayesianNeuralNetwork(2, n_steps=10, random_state=0, verbose=False, **settings)


@pytest.mark.parametrize("encoding", ["auto", "minmax"])
@pytest.mark.parametrize("filler", [[], [0] * 200, [np.nan] * 200], ids=["solos", "ceros", "faltantes"])
@pytest.mark.parametrize("n_rows", [1, 3, 8, 11, 57, 200, 3000])
def test_no_document_number_is_in_the_file(n_rows, filler, encoding):
    documents = np.random.default_rng(n_rows).integers(10**9, 10**10, n_rows)
    stored = stored_numbers(machine(pd.DataFrame({"documento": [*documents, *filler]}), encoding=encoding))
    assert np.abs(stored[:, None] - documents).min() > 10


@pytest.mark.parametrize("n_rows", [5, 9, 16, 23, 99, 101, 199, 201, 420])
def test_each_quantile_rests_on_five_rows_and_none_can_be_solved_for(n_rows):
    """El resumen de un tramo es lineal en sus filas: se mide el peso de cada una."""

    def summary(values):
        mean, quantiles = summarize(values, -np.inf, np.inf)
        return np.array([mean, *quantiles])

    values = 2.0 * np.arange(n_rows)
    weights = np.array([summary(values + step) - summary(values) for step in np.eye(n_rows)]).T
    assert weights.max() < 1 / 5 + 1e-9
    # La diagonal de la proyección valdría 1 en una fila que se pudiera despejar.
    assert np.diag(np.linalg.pinv(weights, rcond=1e-8) @ weights).max() < 1 / 5 + 1e-6


@pytest.mark.parametrize("n_rows", [12, 30, 49, 200])
def test_each_bin_holds_five_rows(n_rows):
    table = pd.DataFrame({"importe": np.random.default_rng(0).lognormal(size=n_rows)})
    encoder = machine(table).encoder_
    assert encoder.codings[0].shares(encoder.encode(table)).sum(axis=0).min() >= 5


def test_a_level_that_no_row_has_goes_nowhere():
    table = pd.DataFrame({"zona": pd.Categorical(["sur", "norte"] * 20, ["sur", "secreta", "norte"], ordered=True)})
    rbm = machine(table)
    assert "secreta" not in header(rbm)
    assert b"secreta" not in pickle.dumps([rbm, Preparation.of(table)])
    for rows in (rbm.generate_samples(5, 2), rbm.reconstruct(table), gaussian_copula(table, 1)):
        assert rows["zona"].dtype == pd.CategoricalDtype(["sur", "norte"], ordered=True)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y: network().fit(X, y),
        lambda X, y: network(standardize=False).fit(X, y),
        lambda X, y: BayesianRegularizedNetwork(1, random_state=0).fit(X, y),
        lambda X, y: RBMFeatures(n_hidden=2, n_epochs=1).fit(X),
        lambda X, y: BayesianNeuralRegressor(2, n_steps=10, random_state=0, verbose=False).fit(
            X, y + np.sin(999 * X["a"])
        ),
        lambda X, y: hold_out(network(n_walkers=8), X.assign(y=y), "y", len(X)).network,
    ],
)
@pytest.mark.slow
def test_a_pickle_holds_no_rows(fit):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 2)), columns=["a", "b"])
    small, large = (pickle.dumps(fit(rows, (rows["a"] > rows["b"]).astype(int))) for rows in (X[:2000], X))
    assert abs(len(large) - len(small)) < 100  # ni un bit por fila
    assert not any(value.tobytes() in large for value in X.to_numpy().ravel())


def test_only_a_pickle_forgets_how_to_get_the_evidence():
    X = np.linspace(-1, 1, 20)[:, None]
    model = network().fit(X, X[:, 0] > 0)
    known, restored = model.log_evidence(50), pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(restored.predict_proba(X), model.predict_proba(X))
    assert restored.log_evidence(50) == known and copy.deepcopy(model).log_evidence(60) == model.log_evidence(60)
    with pytest.raises(ValueError, match="filas de entrenamiento.*pickle"):
        restored.log_evidence(60)


def test_a_lone_amount_beside_a_repeated_one_leaves_no_trace():
    def summary(lone):
        table = pd.DataFrame({"importe": [*np.repeat(100.0 * np.arange(1, 61), 10), 7.0, lone]})
        return machine(table).encoder_.to_json()

    assert summary(3137.0) == summary(3141.0)


def test_the_stored_chains_are_not_the_rows():
    X = np.random.default_rng(0).integers(2, size=(64, 60))
    rbm = RBMFeatures(n_hidden=200, n_epochs=1, random_state=0).fit(X).machine_
    rbm.save_model(file := io.BytesIO())
    states = np.unpackbits(np.load(io.BytesIO(file.getvalue()))["states"], axis=1)
    guesses = rbm.model_.visible_probabilities(states) > 0.5
    closest = [(guesses[:, None] == rows).mean(axis=2).max(axis=0).mean() for rows in (X, 1 - X[::-1, ::-1])]
    assert closest[0] < closest[1] + 0.06
