import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from rbmlib import RBM, RestrictedBoltzmannMachine
from rbmlib.adam import Adam
from rbmlib.datasets import bars_and_stripes, binary_digits
from rbmlib.rbm.exact import exact_gradient
from rbmlib.rbm.gradient import Gradient, contrastive_divergence, phase
from rbmlib.rbm.groups import frequency_biases
from rbmlib.rbm.likelihood import annealed_log_partition, log_likelihood
from rbmlib.rbm.samplers import ContrastiveDivergence, PersistentChains
from rbmlib.rbm.training import TunedOptimizer, ascend, center, initial_rbm, train, uncenter


def test_textbook_update_is_rate_times_gradient_and_nothing_else():
    data = bars_and_stripes(2)
    start = initial_rbm(data, 3, np.random.default_rng(0))
    settings = dict(learning_rate=0.3, n_epochs=1, batch_size=6)
    (end,) = train(start, data, ContrastiveDivergence(2), np.random.default_rng(1), **settings)
    rng = np.random.default_rng(1)
    gradient, _ = contrastive_divergence(start, data[rng.permutation(6)], 2, rng)
    for name in "Wab":
        np.testing.assert_allclose(getattr(end, name) - getattr(start, name), 0.3 * getattr(gradient, name), atol=1e-12)


def test_persistent_chains_continue_from_one_update_to_the_next():
    data = bars_and_stripes(2)
    rbm = initial_rbm(data, 3, np.random.default_rng(0))
    settings = dict(learning_rate=0.3, n_epochs=3, batch_size=6)
    rng, chains = np.random.default_rng(1), data[[0, 0, 3]]
    hidden = rbm.hidden_probabilities(chains)
    for trained in train(rbm, data, PersistentChains(chains, 1), np.random.default_rng(1), **settings):
        batch = data[rng.permutation(6)]
        chains = rbm.sample_visible(rng.random(hidden.shape) < hidden, rng)
        hidden = rbm.hidden_probabilities(chains)
        rbm = ascend(rbm, phase(rbm, batch) - phase(rbm, chains), 0.3)
        np.testing.assert_allclose(trained.W, rbm.W)


def test_without_gradient_the_tuned_optimizer_shrinks_the_weights_ever_more_slowly():
    rbm, nothing = (
        RBM(np.array([[2.0, -2]]), np.zeros(1), np.zeros(2)),
        Gradient(np.zeros((1, 2)), np.zeros(1), np.zeros(2)),
    )
    optimizer, sizes = TunedOptimizer(np.array([0.5]), n_updates=20), [np.abs(rbm.W)]
    for _ in range(20):
        rbm = optimizer.step(rbm, nothing, np.ones((1, 1)), 0.01)
        sizes.append(np.abs(rbm.W))
    drops = -np.diff(sizes, axis=0)
    assert (drops > 0).all() and (np.diff(drops, axis=0) < 0).all()
    assert drops[0] == pytest.approx(0.01, rel=1e-3) and drops[-1].max() < 1e-5


def test_adam_matches_scikit_learn():
    ours, peer = Adam(), AdamOptimizer([np.zeros(4)], learning_rate_init=1.0)
    for gradient in np.random.default_rng(0).normal(size=(20, 4)):
        np.testing.assert_allclose(ours.direction(gradient), -peer._get_updates([gradient])[0], rtol=1e-4)


def test_centered_gradient_is_the_gradient_of_the_centered_parameters(small_rbm):
    rbm, rng = small_rbm, np.random.default_rng(0)
    data, v_mean, h_mean = np.eye(rbm.n_visible), rng.random(rbm.n_visible), rng.random(rbm.n_hidden)
    step = Gradient(*(1e-6 * rng.normal(size=value.shape) for value in (rbm.W, rbm.a, rbm.b)))
    # La energía −aᵀ(v − v̄) − bᵀ(h − h̄) − (v − v̄)ᵀW(h − h̄) es la usual con sesgos a − Wh̄ y b − Wᵀv̄.
    moved = RBM(rbm.W + step.W, rbm.a + step.a - step.W @ h_mean, rbm.b + step.b - step.W.T @ v_mean)
    change = (log_likelihood(moved, data) - log_likelihood(rbm, data)).mean()
    gradient = exact_gradient(rbm, data)
    assert center(gradient, v_mean, h_mean).flat() @ step.flat() == pytest.approx(change, rel=1e-3)
    assert gradient.flat() @ uncenter(step, v_mean, h_mean).flat() == pytest.approx(change, rel=1e-3)


def test_start_has_xavier_weights_and_the_frequencies_of_the_data():
    data = (np.random.default_rng(0).random((998, 100)) < 0.2).astype(float)
    rbm = initial_rbm(data, 100, np.random.default_rng(0))
    assert rbm.W.std() == pytest.approx(0.1, rel=0.03)
    np.testing.assert_allclose(rbm.visible_probabilities(np.zeros(100)), (data.sum(axis=0) + 1) / 1000)


@pytest.mark.slow
def test_defaults_beat_the_best_bernoulli_rbm_on_digits_and_annealing_finds_their_z():
    train_rows, test_rows = binary_digits()
    scores = []
    for seed in range(3):
        machine = RestrictedBoltzmannMachine(n_hidden=16, random_state=seed)
        machine.fit(train_rows, validation_split=0, verbose=False)
        scores.append(machine.log_likelihood(test_rows).mean())
    assert np.mean(scores) >= -18.92

    base = frequency_biases(train_rows, machine.encoder_.groups)
    estimate = annealed_log_partition(machine.model_, base, np.random.default_rng(0))
    assert machine.log_partition().error == 0
    assert abs(estimate.value - machine.log_partition().value) < 4 * estimate.error < 0.1


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("rate", [1e6, 1e300])
def test_divergence_is_an_error_and_leaves_no_model(optimizer, rate):
    machine = RestrictedBoltzmannMachine(n_hidden=4, learning_rate=rate, optimizer=optimizer, random_state=0)
    with pytest.raises(FloatingPointError, match="divergió.*learning_rate"):
        machine.fit(bars_and_stripes(3), verbose=False)
    assert not hasattr(machine, "model_")
