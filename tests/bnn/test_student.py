"""El ruido de colas pesadas, contra SciPy, la cuadratura y las diferencias finitas."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from rbmlib.bnn.network import Network
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.sampling import sample_posterior
from rbmlib.bnn.student import SkewedT, StudentNoise
from rbmlib.bnn.uncertainty import mixture_quantile
from rbmlib.bnn.warmup import refitted

SHAPES = [SkewedT(2.5, 1.0), SkewedT(3.0, 4.0), SkewedT(8.0, 0.6), SkewedT(5000.0, 1.5)]
LEVELS = np.array([1e-3, 0.05, 0.3, 0.5, 0.95, 0.999])


def exact_cdf(shape, z):
    """Dos mitades de la t de SciPy."""
    t, distance, left = stats.t(shape.df), z - shape.mode, 1 / (1 + shape.skew**2)
    return np.where(
        distance < 0, 2 * left * t.cdf(distance * shape.skew), 1 - 2 * (1 - left) * t.sf(distance / shape.skew)
    )


def expected(shape, function, kinks=()):
    ends = [-np.inf, *sorted([shape.mode, *kinks]), np.inf]
    pieces = zip(ends[:-1], ends[1:], strict=True)
    return sum(quad(lambda z: function(z) * np.exp(shape.log_density(z)), *piece)[0] for piece in pieces)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_density_moments_and_quantiles(shape):
    moments = [expected(shape, lambda z, power=power: z**power) for power in range(3)]
    np.testing.assert_allclose(moments, [1, 0, shape.variance], atol=1e-6)
    z = shape.quantile(LEVELS)
    np.testing.assert_allclose([exact_cdf(shape, z), shape.cdf(z)], [LEVELS] * 2, rtol=3e-3, atol=1e-5)
    slope = (exact_cdf(shape, z + 1e-5) - exact_cdf(shape, z - 1e-5)) / 2e-5
    np.testing.assert_allclose(np.exp(shape.log_density(z)), slope, rtol=1e-4)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("zero", [None, -3.0, 0.2, 1.5])
def test_mean_and_variance_of_y(shape, zero):
    noise, f = StudentNoise(0.5, shape.df, shape.skew, 0.1, zero), np.array([[[0.7], [0.4]]])
    scale, lowest = 0.1 + 0.5 * np.exp(0.4), -np.inf if zero is None else zero
    kinks = [] if zero is None else [(zero - 0.7) / scale]
    mean, square = (expected(shape, lambda z, k=k: max(0.7 + scale * z, lowest) ** k, kinks) for k in (1, 2))
    assert noise.mean(f).item() == pytest.approx(mean, abs=1e-3 * scale)
    assert noise.variance(f).item() == pytest.approx(square - mean**2, rel=2e-3, abs=2e-3)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_zero_has_the_probability_of_everything_below_it(shape):
    noise, f = StudentNoise(2.0, shape.df, shape.skew, zero=-1.0), np.array([[[0.3], [0.0]]])
    at_zero = np.exp(noise.log_density(f, np.array([[-1.0]]))).item()
    above = quad(lambda y: np.exp(noise.log_density(f, np.array([[y]]))).item(), -1, np.inf)[0]
    assert at_zero == pytest.approx(exact_cdf(shape, -0.65), abs=1e-4) and at_zero + above == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("probability", [1e-3, 0.05, 0.5, 0.975])
def test_quantile_of_a_mixture_of_unequal_noises(shape, probability):
    rng = np.random.default_rng(0)
    means, scales = rng.normal(size=(200, 12)) * np.geomspace(0.01, 30, 12), rng.lognormal(0, 1, (200, 12))
    found = exact_cdf(shape, (mixture_quantile(means, scales, probability, shape) - means) / scales).mean(axis=0)
    np.testing.assert_allclose(found, probability, rtol=5e-3)


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize(
    ("network", "likelihood"),
    [
        ({}, None),
        ({"n_classes": 3}, None),
        ({"noise_output": True}, StudentNoise(0.7, 3.0, 1.6, 0.1)),
        ({"noise_output": True}, StudentNoise(0.7, 6.0, 0.5, 0.1, zero=0.0)),
    ],
)
def test_gradient_with_direct_connections_noise_and_weights(network, likelihood, direct):
    rng, network = np.random.default_rng(0), Network(2, 3, direct=direct, **network)
    X, y, counts = rng.normal(size=(12, 2)), rng.integers(2, size=12), rng.integers(4, size=12)
    weighted = Posterior(network, X, y, 1.5, likelihood=likelihood, weights=counts)
    repeated = Posterior(network, X.repeat(counts, axis=0), y.repeat(counts), 1.5, likelihood=likelihood)
    theta, nudges = rng.normal(0, 0.5, (1, network.n_weights)), 1e-2 * np.eye(network.n_weights)
    assert weighted.log_density(theta) == pytest.approx(repeated.log_density(theta))
    slopes = (repeated.log_density(theta + nudges) - repeated.log_density(theta - nudges)) / 2e-2
    np.testing.assert_allclose(weighted.gradient(theta)[0], slopes, rtol=0.01, atol=0.03)


def test_refitting_finds_the_noise_that_made_the_labels():
    network = Network(1, 1, noise_output=True)
    size = stats.t(4).ppf(0.5 + (np.arange(2250) + 0.5) / 4500)  # sus cuantiles, en vez de un sorteo
    y = np.concatenate([1.5 * size.repeat(9), -size.repeat(4) / 1.5])  # a la derecha queda 1.5² veces más masa
    likelihood = StudentNoise(1.0)
    for rate in np.geomspace(0.2, 0.005, 250):
        posterior = Posterior(network, np.zeros((len(y), 1)), 0.3 * (y - y.mean()), likelihood=likelihood)
        likelihood = refitted(posterior, np.zeros((1, network.n_weights)), rate)
    np.testing.assert_allclose([likelihood.noise, likelihood.df, likelihood.skew], [0.3, 4, 1.5], rtol=0.07)


@pytest.mark.slow
def test_a_small_network_agrees_with_numpyro():
    nuts = json.loads(Path(__file__).with_name("nuts_student.json").read_text(encoding="utf-8"))
    x, new = (np.array(nuts[name])[:, None] for name in ("x", "x_test"))
    network, noise = Network(1, nuts["n_hidden"], direct=True, noise_output=True), StudentNoise(**nuts["noise"])
    posterior = Posterior(network, x, np.array(nuts["y"]), nuts["prior_scale"], likelihood=noise)
    draws, _ = sample_posterior(posterior, "hmc", 16, 1000, np.random.default_rng(0))
    f, spread = network.logits(draws.reshape(-1, network.n_weights), new), np.array(nuts["f_sd"])
    np.testing.assert_array_less(np.abs(f.mean(axis=0) - nuts["f_mean"]), 0.12 * spread)
    np.testing.assert_allclose(f.std(axis=0), spread, rtol=0.08)
