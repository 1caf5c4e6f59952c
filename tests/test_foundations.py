"""Funciones numéricas, distribución de Boltzmann, Metropolis y recocido."""

import itertools

import numpy as np
import pytest
from scipy.special import expit

from rbmlib.annealing import anneal, log_mean_weight
from rbmlib.boltzmann import binary_states, boltzmann_distribution, state_index
from rbmlib.markov import metropolis, relaxation_time, total_variation
from rbmlib.numerics import sigmoid, softplus


def test_sigmoid_and_softplus_hold_in_the_tails():
    x = np.array([-1e6, -700, -40, -1, 0, 2, 40, 1e6])
    np.testing.assert_allclose(sigmoid(x), expit(x), rtol=1e-12)
    np.testing.assert_allclose(softplus(x), np.logaddexp(0, x), rtol=1e-12)


def test_states_are_listed_in_order_and_indexed_back():
    states = binary_states(4)
    assert states.tolist() == [list(state) for state in itertools.product((0, 1), repeat=4)]
    assert state_index(states).tolist() == state_index(2 * states - 1).tolist() == list(range(16))
    with pytest.raises(ValueError, match="límite"):
        binary_states(26)


def test_two_level_system():
    np.testing.assert_allclose(boltzmann_distribution([1000, 1003], 2.0), expit([1.5, -1.5]))
    np.testing.assert_allclose(boltzmann_distribution(np.array([0, 3], np.uint8), 2.0), expit([1.5, -1.5]))
    assert total_variation(np.array([1.0, 0]), np.array([0.25, 0.75])) == 0.75


@pytest.mark.parametrize(("up", "down", "time"), [(0.01, 0.04, 20), (0.9, 1.0, 10)])
def test_relaxation_of_two_states(up, down, time):
    assert relaxation_time(np.array([[1 - up, up], [down, 1 - down]])) == pytest.approx(time)


def test_metropolis_recovers_a_gaussian():
    chain = metropolis(
        lambda x: -((x[:, 0] - 3) ** 2) / 8,
        lambda x, rng: x + rng.normal(0, 4, x.shape),
        np.zeros((200, 1)),
        1000,
        np.random.default_rng(0),
    )[100:]
    assert (chain.mean(), chain.std()) == pytest.approx((3, 2), abs=0.04)


def test_annealing_is_unbiased_for_z_and_its_error_is_honest():
    """De N(0, 1) a una normal sin normalizar de precisión 16: Z₁ / Z₀ = 1/4."""
    rng = np.random.default_rng(0)

    def estimate():
        log_weights = anneal(
            lambda x, lam: -(1 + 15 * lam) * x[:, 0] ** 2 / 2,
            lambda x, lam: rng.normal(size=x.shape) / np.sqrt(1 + 15 * lam),
            rng.normal(size=(200, 1)),
            np.linspace(0, 1, 5),
        )
        return log_mean_weight(log_weights)

    values, errors = np.array([estimate() for _ in range(500)]).T
    assert np.exp(values).mean() == pytest.approx(0.25, rel=0.01)
    assert errors.mean() == pytest.approx(values.std(), rel=0.1)


def test_annealing_warns_when_one_chain_dominates():
    with pytest.warns(RuntimeWarning, match="cadenas cuentan"):
        log_mean_weight(np.array([50.0] + [0.0] * 99))
