"""Las cadenas con pesos, sus saltos y el recocido de ida y vuelta, contra sumas exactas."""

import numpy as np
import pytest
from scipy.special import softmax

from rbmlib import RBM
from rbmlib.annealing import bridge, resample
from rbmlib.boltzmann import binary_states
from rbmlib.rbm.exact import empirical_distribution, exact_gradient, visible_distribution
from rbmlib.rbm.groups import Groups
from rbmlib.rbm.likelihood import bridged_log_partition, log_partition
from rbmlib.rbm.samplers import WeightedChains, jump
from rbmlib.rbm.smoothing import Smoother, smoothing_matrix


def two_modes(tilt, depth=8.0, n=6):
    """Todo apagado o todo encendido, con probabilidades en razón e^tilt. Con ``depth`` = 8, Gibbs no cruza."""
    return RBM(np.full((n, 1), depth), np.full(n, -depth / 2), np.array([tilt - n * depth / 2]))


def exact_samples(rbm, n, rng):
    return rng.choice(binary_states(rbm.n_visible), n, p=visible_distribution(rbm)).astype(float)


def test_weights_follow_a_mode_that_no_chain_can_cross_to():
    rng, data = np.random.default_rng(0), np.ones((1, 6))
    sampler = WeightedChains(two_modes(0, depth=0), 8000, 1, rng, jump_period=0)
    for rbm in [two_modes(0, depth) for depth in np.linspace(0, 8, 60)] + [two_modes(t) for t in np.linspace(0, 3, 20)]:
        gradient = sampler.gradient(rbm, data, rng)
    assert gradient.b[0] == pytest.approx(1 / (1 + np.exp(3)), abs=0.015)
    np.testing.assert_allclose(gradient.flat(), exact_gradient(rbm, data).flat(), atol=0.015)
    assert sampler.hidden_samples(rbm, data, rng).mean() == pytest.approx(1 / (1 + np.exp(-3)), abs=0.02)


def test_a_jump_leaves_the_distribution_as_it_was(small_rbm):
    rng = np.random.default_rng(0)
    v, anchors = exact_samples(small_rbm, 40_000, rng), rng.random((3, small_rbm.n_hidden))
    after = jump(small_rbm, jump(small_rbm, v, anchors, rng), anchors, rng)
    assert (after != v).any(axis=1).mean() > 0.05
    np.testing.assert_allclose(empirical_distribution(after), visible_distribution(small_rbm), atol=0.008)


def test_jumps_find_the_share_of_a_mode_that_gibbs_never_visits():
    rbm, rng, v = two_modes(1), np.random.default_rng(0), np.zeros((4000, 6))
    assert rbm.sample_hidden(rbm.gibbs(v, 20, rng), rng).mean() < 0.02
    for _ in range(20):
        v = jump(rbm, v, np.array([[0.0], [1.0]]), rng)
    assert rbm.sample_hidden(v, rng).mean() == pytest.approx(1 / (1 + np.exp(-1)), abs=0.025)


@pytest.mark.parametrize("seed", range(5))
def test_resampling_rounds_each_share_up_or_down(seed):
    rng = np.random.default_rng(seed)
    log_weights = rng.normal(0, 3, (4, 30))
    counts = [np.bincount(row, minlength=30) for row in resample(log_weights, 50, rng)]
    assert np.abs(counts - 50 * softmax(log_weights, axis=1)).max() < 1


def test_going_back_counts_the_mode_that_annealing_misses():
    rbm, rng = two_modes(1, depth=16, n=12), np.random.default_rng(0)
    estimate = bridged_log_partition(rbm, np.full(12, -3.0), exact_samples(rbm, 1000, rng), rng, n_steps=200)
    assert abs(estimate.value - log_partition(rbm)) < 3 * estimate.error < 0.3


def test_bridge_on_normal_weights_and_its_warning():
    """Si la ida es N(c − s²/2, s²), la vuelta es N(−c − s²/2, s²)."""
    rng = np.random.default_rng(0)
    values, errors = np.transpose([bridge(rng.normal(3, 2, 200), rng.normal(-7, 2, 200)) for _ in range(200)])
    assert values.mean() == pytest.approx(5, abs=0.03) and values.std() == pytest.approx(errors.mean(), rel=0.2)
    with pytest.warns(RuntimeWarning, match="cadenas cuentan"):
        bridge(np.full(50, -20.0), np.full(50, -20.0))


def test_groups_of_any_size_draw_their_softmax():
    groups, rng = Groups([2, 30, 1, 3, 7, 2]), np.random.default_rng(0)
    field = rng.normal(size=len(groups.owner))
    expected = [softmax(field[s]) for s in groups.slices]
    expected[0], expected[-1] = (1 / (1 + np.exp(-field[[i]])) for i in (0, -1))
    np.testing.assert_allclose(groups.probabilities(field), np.concatenate(expected))
    drawn = groups.draw(np.tile(field, (20_000, 1)), rng)
    np.testing.assert_allclose(drawn.mean(axis=0), np.concatenate(expected), atol=0.012)


def test_smoothing_keeps_lines_flattens_zigzags_and_spares_other_units():
    S, U = smoothing_matrix(20), np.resize([1.0, -1.0], 23)[:, None]
    np.testing.assert_allclose(S @ np.arange(20), np.arange(20), atol=1e-9)
    W = Smoother([np.arange(1, 21)])(U)
    assert np.abs(W[6:16]).max() < 0.05 and (W[[0, 21, 22]] == U[[0, 21, 22]]).all()
