"""Las fórmulas de la RBM, contra sumas a fuerza bruta y contra scikit-learn."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neural_network import BernoulliRBM

from rbmlib import RBM
from rbmlib.rbm import exact, likelihood
from rbmlib.rbm.gradient import contrastive_divergence, moments
from rbmlib.rbm.groups import Groups, with_groups


def level_units(n_levels):
    return [[0], [1]] if n_levels == 2 else np.eye(n_levels).tolist()


class Enumeration:
    """La conjunta, término a término y sin usar ningún método de la RBM."""

    def __init__(self, rbm):
        self.v = np.array([sum(parts, []) for parts in itertools.product(*map(level_units, rbm.n_levels))], float)
        self.h = np.array(list(itertools.product((0, 1), repeat=rbm.n_hidden)), float)
        self.energy = np.array([[-rbm.a @ v - rbm.b @ h - v @ rbm.W @ h for h in self.h] for v in self.v])
        self.z = np.exp(-self.energy).sum()
        self.joint = np.exp(-self.energy) / self.z
        self.p = self.joint.sum(axis=1)
        self.up, self.down = self.joint / self.p[:, None], (self.joint / self.joint.sum(axis=0)).T


@pytest.fixture(params=[((2, 2, 2, 2), 3), ((2, 2, 2), 5), ((3, 2, 1, 4), 2), ((2, 3), 4)], ids=str)
def rbm(request):
    """Binaria o con grupos, y con más estados en una capa o en la otra."""
    groups, n_hidden = Groups(request.param[0]), request.param[1]
    rng, n_visible = np.random.default_rng(n_hidden), len(groups.owner)
    return with_groups(
        RBM(rng.normal(size=(n_visible, n_hidden)), rng.normal(size=n_visible), rng.normal(size=n_hidden)), groups
    )


def test_energy_free_energy_and_conditionals(rbm):
    truth = Enumeration(rbm)
    np.testing.assert_allclose(rbm.energy(truth.v[:, None], truth.h), truth.energy)
    np.testing.assert_allclose(np.exp(-rbm.free_energy(truth.v)), truth.p * truth.z)
    np.testing.assert_allclose(np.exp(-rbm.hidden_free_energy(truth.h)), truth.joint.sum(axis=0) * truth.z)
    np.testing.assert_allclose(rbm.hidden_probabilities(truth.v), truth.up @ truth.h)
    np.testing.assert_allclose(rbm.visible_probabilities(truth.h), truth.down @ truth.v)


def test_partition_function_and_likelihood(rbm, monkeypatch):
    monkeypatch.setattr(likelihood, "VALUES_AT_ONCE", 3 * max(rbm.W.shape))
    truth = Enumeration(rbm)
    assert likelihood.log_partition(rbm) == pytest.approx(np.log(truth.z))
    np.testing.assert_allclose(likelihood.log_likelihood(rbm, truth.v), np.log(truth.p))
    rng = np.random.default_rng(0)
    estimate = likelihood.annealed_log_partition(rbm, rng.normal(size=rbm.n_visible), rng, 100, 500)
    assert abs(estimate.value - np.log(truth.z)) < 4 * estimate.error < 0.1


def test_pseudo_likelihood(rbm):
    truth = Enumeration(rbm)
    p = truth.p.reshape(rbm.n_levels)
    expected = sum(np.log(p / p.sum(axis, keepdims=True)) for axis in range(p.ndim)).ravel()
    np.testing.assert_allclose(likelihood.pseudo_log_likelihood(rbm, truth.v), expected)
    noisy = likelihood.pseudo_log_likelihood(rbm, np.tile(truth.v, (5000, 1)), np.random.default_rng(0))
    np.testing.assert_allclose(noisy.reshape(5000, -1).mean(axis=0), expected, rtol=0.07)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gibbs_reaches_the_exact_distribution(rbm, dtype):
    truth = Enumeration(rbm)
    start = np.tile(truth.v[0], (20_000, 1)).astype(dtype)
    samples = rbm.astype(dtype).gibbs(start, 30, np.random.default_rng(0))
    frequencies = (samples[:, None] == truth.v).all(axis=2).mean(axis=0)
    assert frequencies.sum() == pytest.approx(1)
    np.testing.assert_allclose(frequencies, truth.p, atol=0.012)


def test_exact_distribution_and_transition_matrix(small_rbm):
    truth = Enumeration(small_rbm)
    np.testing.assert_allclose(exact.visible_distribution(small_rbm), truth.p)
    np.testing.assert_allclose(exact.transition_matrix(small_rbm), truth.up @ truth.down)


def test_gradient_matches_finite_differences(small_rbm):
    rows = [0, 1, 1, -1]
    gradient = exact.exact_gradient(small_rbm, Enumeration(small_rbm).v[rows])
    for name in "Wab":
        value = getattr(small_rbm, name)
        for index in np.ndindex(value.shape):
            step = np.zeros_like(value)
            step[index] = 1e-6
            up, down = (np.log(Enumeration(replace(small_rbm, **{name: value + s})).p[rows]) for s in (step, -step))
            assert getattr(gradient, name)[index] == pytest.approx((up - down).mean() / 2e-6, abs=1e-7)


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("persistent", [False, True])
def test_contrastive_divergence_has_the_exact_expectation(small_rbm, k, persistent):
    truth = Enumeration(small_rbm)
    batch, chains = (np.tile(truth.v[row], (50_000, 1)) for row in (-1, 0))
    q = np.linalg.matrix_power(truth.up @ truth.down, k)[0 if persistent else -1]
    weights, h = np.eye(len(q))[-1] - q, truth.up @ truth.h
    expected = np.concatenate([(truth.v.T * weights @ h).ravel(), weights @ truth.v, weights @ h])
    rng = np.random.default_rng(0)
    gradient, _ = contrastive_divergence(small_rbm, batch, k, rng, chains if persistent else None)
    np.testing.assert_allclose(gradient.flat(), expected, atol=0.01)
    if not persistent:
        np.testing.assert_allclose(exact.expected_cd_gradient(small_rbm, batch[:1], k).flat(), expected, atol=1e-12)


def test_agrees_with_scikit_learn(small_rbm):
    peer = BernoulliRBM(small_rbm.n_hidden, random_state=0)
    peer.components_, peer.intercept_visible_, peer.intercept_hidden_ = small_rbm.W.T, small_rbm.a, small_rbm.b
    v = Enumeration(small_rbm).v
    np.testing.assert_allclose(small_rbm.hidden_probabilities(v), peer.transform(v))
    np.testing.assert_allclose(small_rbm.free_energy(v), peer._free_energy(v))
    many = np.tile(v, (10_000, 1))
    scores = peer.score_samples(many).reshape(10_000, -1).mean(axis=0)
    np.testing.assert_allclose(likelihood.pseudo_log_likelihood(small_rbm, v), scores, rtol=0.05)
    ours = small_rbm.gibbs_step(many, np.random.default_rng(0))
    np.testing.assert_allclose(ours.mean(axis=0), peer.gibbs(many).mean(axis=0), atol=0.015)


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="formas"):
        RBM(np.zeros((2, 3)), np.zeros(3), np.zeros(2))
    with pytest.raises(ValueError, match="límite"):
        likelihood.log_partition(RBM(np.zeros((26, 26)), np.zeros(26), np.zeros(26)))


@pytest.mark.parametrize("dtype", [int, np.uint8, bool])
def test_states_of_any_numeric_type_give_the_same_answers(small_rbm, dtype):
    truth = Enumeration(small_rbm)
    v, h = truth.v.astype(dtype), truth.h.astype(dtype)
    np.testing.assert_allclose(small_rbm.energy(v[:, None], h), truth.energy, atol=1e-12)
    np.testing.assert_allclose(likelihood.log_likelihood(small_rbm, v), np.log(truth.p))
    np.testing.assert_allclose(np.exp(-small_rbm.hidden_free_energy(h)) / truth.z, truth.joint.sum(axis=0))
    pseudo = likelihood.pseudo_log_likelihood
    np.testing.assert_allclose(pseudo(small_rbm, v), pseudo(small_rbm, truth.v))
    np.testing.assert_allclose(moments(v, v).W, (1 + np.eye(small_rbm.n_visible)) / 4)
