import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.linalg import block_diag

from rbmlib.bnn.diagnostics import monte_carlo_error, worst_rhat_and_ess
from rbmlib.bnn.hmc import HamiltonianMove, leapfrog
from rbmlib.bnn.mass import UNIT_MASS, LayerMass
from rbmlib.bnn.posterior import Network, Posterior
from rbmlib.bnn.sampling import Chains, make_move, sample_posterior
from rbmlib.bnn.warmup import warm_up
from rbmlib.datasets import load_reference


@pytest.mark.parametrize(
    ("move", "n_walkers", "n_steps"), [("hmc", 16, 1500), ("stretch", 100, 6000), ("de", 60, 4000)]
)
@pytest.mark.slow
def test_each_move_recovers_a_correlated_gaussian(move, n_walkers, n_steps):
    rng, size = np.random.default_rng(0), 12
    mean, scales = np.linspace(-2, 2, size), np.geomspace(0.2, 1, size)
    correlation = 0.6 ** np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    precision = np.linalg.inv(correlation * np.outer(scales, scales))

    def gradient(x):
        return (mean - x) @ precision

    chains = Chains(
        lambda x: (gradient(x) * (x - mean)).sum(axis=1) / 2,
        make_move(move, gradient, 1.0),
        rng.normal(size=(n_walkers, size)),
        rng,
    )
    chains.advance(n_steps // 4, warmup=True)
    chains.advance(n_steps)
    standardized = (chains.draws.reshape(-1, size) - mean) / scales
    np.testing.assert_allclose(standardized.mean(axis=0), 0, atol=0.06)
    np.testing.assert_allclose(np.cov(standardized.T), correlation, atol=0.06)


def test_leapfrog_is_reversible_and_follows_the_oscillator():
    start, momentum = np.array([[1.0]]), np.array([[0.5]])
    position, final = leapfrog(np.negative, start, momentum, 0.01, 100)
    assert position.item() == pytest.approx(np.cos(1) + 0.5 * np.sin(1), abs=1e-4)
    np.testing.assert_allclose(leapfrog(np.negative, position, -final, 0.01, 100), (start, -momentum))


def test_hmc_is_exact_with_a_wrong_gradient_and_stops_adapting():
    rng, move = np.random.default_rng(0), HamiltonianMove(lambda x: -0.5 * x)
    chains = Chains(lambda x: -(x**2).sum(axis=1) / 2, move, rng.normal(size=(200, 1)), rng)
    step_size = move.step_size
    chains.advance(300)
    assert chains.draws.var() == pytest.approx(1, abs=0.03) and move.step_size == step_size


def test_overflowing_trajectories_are_rejected_and_counted():
    rng, move = np.random.default_rng(0), HamiltonianMove(lambda x: -4e6 * x**3, scale=10)
    start = rng.normal(size=(4, 2))
    chains = Chains(lambda x: -1e6 * (x**4).sum(axis=1), move, start.copy(), rng)
    chains.advance(5)
    assert move.divergences == 20
    np.testing.assert_array_equal(chains.draws[-1], start)


@pytest.mark.parametrize("flaw", [0, [0, 0, 0, 1]], ids=["buenas", "una distinta"])
@pytest.mark.parametrize("in_scale", [False, True])
def test_diagnostics_match_the_rank_methods_of_arviz(flaw, in_scale):
    values, flaw = np.random.default_rng(0).normal(size=(3, 200, 4)), np.array(flaw)
    values = (values * (1 + 2 * flaw) if in_scale else values + flaw).transpose(1, 2, 0)
    axes = {"chain_axis": 1, "draw_axis": 0}
    expected = array_stats.rhat(values, **axes).max(), array_stats.ess(values, **axes).min()
    assert worst_rhat_and_ess(values) == pytest.approx(expected)
    assert (expected[0] > 1.05) == flaw.any()


def test_frozen_chains_never_count_as_converged():
    assert worst_rhat_and_ess(np.ones((100, 4, 2)))[0] > 1.01


def test_an_unknown_move_is_refused():
    with pytest.raises(ValueError, match="'HMC'"):
        make_move("HMC", np.negative, 1.0)


def test_a_mass_for_each_layer_is_exact_and_takes_longer_steps():
    rng, network = np.random.default_rng(0), Network(2, 2)
    layer = np.array([[900.0, 880, 0], [880, 900, 0], [0, 0, 1]])
    precision = block_diag(layer, layer, np.diag([1, 1, 400.0]))
    exact = rng.multivariate_normal(np.zeros(9), np.linalg.inv(precision), 64)
    steps = []
    for mass in (UNIT_MASS, LayerMass.of(network, np.ones(9), -exact @ precision)):
        move = HamiltonianMove(lambda x: -x @ precision, mass=mass)
        chains = Chains(lambda x: -((x @ precision) * x).sum(axis=1) / 2, move, exact.copy(), rng)
        chains.advance(50, warmup=True)
        chains.advance(300)
        whitened = chains.draws.reshape(-1, 9) @ np.linalg.cholesky(precision)
        np.testing.assert_allclose(np.cov(whitened.T), np.eye(9), atol=0.06)
        steps.append(move.step_size)
    assert steps[1] > 4 * steps[0]


@pytest.mark.filterwarnings("ignore:El muestreo no convergió")
def test_the_step_shrinks_until_divergences_are_rare():
    problem, rng = load_reference("nuts_small"), np.random.default_rng(0)
    posterior = Posterior(Network(2, 4), problem["X"], problem["y"], 10.0)
    warm = warm_up(posterior, 16, rng)
    warm.move.step_size *= 5
    chains = Chains(posterior.log_density, warm.move, warm.walkers.copy(), rng)
    chains.advance(100)
    assert warm.move.divergences > 46
    draws, diagnostics = sample_posterior(posterior, "hmc", 16, None, rng, warm=warm)
    assert diagnostics.divergences <= draws[..., 0].size / 1000 and len(draws) == diagnostics.n_steps


def test_monte_carlo_error_of_independent_and_of_stuck_chains():
    values = np.random.default_rng(0).normal(size=(50, 8, 2000))
    assert monte_carlo_error(values) == pytest.approx(1 / np.sqrt(400), rel=0.03)
    assert monte_carlo_error(values, noise=np.sqrt(3)) == pytest.approx(1 / np.sqrt(1600), rel=0.03)
    assert monte_carlo_error(values[:1].repeat(50, axis=0)) == pytest.approx(1 / np.sqrt(7))
