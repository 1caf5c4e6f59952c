"""La interfaz de RestrictedBoltzmannMachine, con datos binarios."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.boltzmann import binary_states
from rbmlib.datasets import bars_and_stripes, binary_digits
from rbmlib.rbm.exact import empirical_distribution
from rbmlib.rbm.likelihood import pseudo_log_likelihood

BARS = bars_and_stripes(3)


def fitted(X=BARS, validation_split=0.2, **settings):
    machine = RestrictedBoltzmannMachine(**{"n_hidden": 4, "n_epochs": 3, "random_state": 0, **settings})
    machine.fit(X, validation_split, verbose=False)
    return machine


def test_history_and_progress_bar(capsys):
    history = RestrictedBoltzmannMachine(n_hidden=4, n_epochs=25).fit(BARS)
    assert "25/25 épocas" in capsys.readouterr().err
    assert history.pop("metric_epochs") == [10, 20, 25]
    lengths = {"reconstruction_error": 25, "pseudo_log_likelihood": 3, "free_energy": 3}
    assert {key: len(values) for key, values in history.items()} == {
        prefix + key: length for prefix in ("", "val_") for key, length in lengths.items()
    }


def test_history_without_validation_measures_the_training_rows(capsys):
    machine = fitted(validation_split=0)
    assert capsys.readouterr().err == ""
    assert not any(key.startswith("val_") for key in machine.history_)
    error = np.mean((BARS - machine.reconstruct(BARS)) ** 2)
    assert machine.history_["reconstruction_error"][-1] == pytest.approx(error, rel=1e-5)
    pseudo = pseudo_log_likelihood(machine.model_, BARS).mean()
    assert machine.history_["pseudo_log_likelihood"][-1] == pytest.approx(pseudo, rel=1e-5)
    assert machine.history_["free_energy"][-1] == pytest.approx(machine.free_energy(BARS).mean(), rel=1e-5)


def test_likelihood_is_normalized_and_samples_follow_it():
    machine = fitted(bars_and_stripes(2), 0, n_epochs=60, learning_rate=0.1)
    p = np.exp(machine.log_likelihood(binary_states(4)))
    assert p.sum() == pytest.approx(1) and p.max() > 2 * p.min()
    np.testing.assert_allclose(empirical_distribution(machine.generate_samples(20_000, 100)), p, atol=0.01)


def test_large_model_gets_an_annealed_partition_function():
    train, test = binary_digits()
    machine = fitted(train, n_hidden=21, n_epochs=10)
    assert 0 < machine.log_partition().error < 0.05
    assert -26 < machine.log_likelihood(test).mean() < -19


def test_same_seed_same_result_and_no_side_effects():
    X, state = BARS.copy(), np.random.get_state()  # noqa: NPY002
    first, second = fitted(X), fitted(X)
    np.testing.assert_array_equal(first.model_.W, second.model_.W)
    np.testing.assert_array_equal(first.generate_samples(20, 5), second.generate_samples(20, 5))
    assert not np.array_equal(first.model_.W, fitted(X, random_state=1).model_.W)
    np.testing.assert_array_equal(X, BARS)
    np.testing.assert_equal(np.random.get_state(), state)  # noqa: NPY002


@pytest.mark.parametrize("X", [BARS[:1], BARS[:2], np.zeros((5, 3)), BARS > 0, BARS.astype(int).tolist()])
def test_few_rows_constant_columns_and_other_types_just_work(X):
    machine = fitted(X)
    assert machine.model_.W.shape == (np.shape(X)[1], 4)
    assert np.isfinite(machine.log_likelihood(X)).all()
    assert machine.reconstruct(X).shape == np.shape(X)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.empty((0, 9)), "vacíos"),
        (np.empty((3, 0)), "vacíos"),
        (pd.DataFrame(), "vacíos"),
        ([], "vacíos|dimensiones"),
        (np.where(BARS, np.inf, 0), "infinitos"),
        (BARS[0], "dos dimensiones"),
        (BARS.reshape(-1, 3, 3), "dos dimensiones"),
        ([[0, 1], [1]], "dos dimensiones"),
    ],
)
def test_bad_data(X, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(X)
    with pytest.raises(ValueError, match=cause):
        fitted().transform(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_visible", 8),
        ("n_hidden", 0),
        ("n_hidden", 2.5),
        ("learning_rate", -1),
        ("learning_rate", np.nan),
        ("n_epochs", 0),
        ("batch_size", "64"),
        ("k_cd", 0),
        ("random_state", -1),
        ("persistent", "no"),
        ("weighted", "sí"),
        ("optimizer", "rmsprop"),
        ("encoding", "onehot"),
        ("validation_split", 1),
    ],
)
def test_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        fitted(**{name: value})


@pytest.mark.parametrize("method", ["transform", "reconstruct", "free_energy", "log_likelihood"])
def test_use_before_fit_and_wrong_width(method):
    with pytest.raises(NotFittedError, match="llama primero a fit"):
        getattr(RestrictedBoltzmannMachine(), method)(BARS)
    with pytest.raises(ValueError, match="8 columnas.*espera 9"):
        getattr(fitted(), method)(BARS[:, :8])


def test_sampling_needs_a_model_and_sensible_counts():
    with pytest.raises(NotFittedError, match="llama primero a fit"):
        RestrictedBoltzmannMachine().generate_samples()
    with pytest.raises(ValueError, match="n_gibbs"):
        fitted().generate_samples(5, 0)
