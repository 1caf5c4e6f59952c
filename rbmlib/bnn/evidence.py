"""La evidencia de la red: la Z de su posterior, por recocido desde la distribución a priori (capítulo 13)."""

from dataclasses import replace

import numpy as np

from rbmlib.annealing import anneal, log_mean_weight
from rbmlib.bnn.hmc import TARGET_ACCEPTANCE, accept, trajectory
from rbmlib.bnn.posterior import Posterior
from rbmlib.boltzmann import Estimate

LEAPFROG_STEPS = 10
PILOT_CHAINS = 8


def annealed_log_evidence(
    posterior: Posterior, rng: np.random.Generator, n_steps: int = 1000, n_chains: int = 64
) -> Estimate:
    """El ``Estimate`` de log p(datos), por el camino p(θ) · p(datos dado θ)^λ, con una trayectoria de HMC en cada λ."""
    schedule = np.linspace(0, 1, n_steps + 1) ** 4  # la distribución cambia más deprisa cerca de λ = 0

    # Un ensayo aparte fija el paso de cada λ: adaptarlo a las cadenas que se promedian las sesgaría.
    step_sizes, step_size = {}, 0.5 * posterior.prior_scale
    pilot = posterior.sample_prior(PILOT_CHAINS, rng)
    for lam in schedule[1:].tolist():
        pilot, acceptance = _hmc_step(replace(posterior, power=lam), pilot, step_size, rng)
        step_sizes[lam] = step_size = step_size * np.exp(0.3 * (acceptance - TARGET_ACCEPTANCE))

    log_weights = anneal(
        log_density=lambda theta, lam: replace(posterior, power=lam).log_density(theta),
        transition=lambda theta, lam: _hmc_step(replace(posterior, power=lam), theta, step_sizes[lam], rng)[0],
        start=posterior.sample_prior(n_chains, rng),
        schedule=schedule,
    )
    return log_mean_weight(log_weights)


def _hmc_step(
    target: Posterior, theta: np.ndarray, step_size: float, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    proposal, gain = trajectory(target.astype(np.float32).gradient, theta, step_size, LEAPFROG_STEPS, rng)
    accepted, acceptance = accept(gain - (target.log_density(proposal) - target.log_density(theta)), rng)
    return np.where(accepted[:, None], proposal, theta), acceptance
