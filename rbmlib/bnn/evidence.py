"""La evidencia de la red: la Z de su posterior, por recocido desde la distribución a priori (capítulo 13)."""

import numpy as np

from rbmlib.annealing import log_mean_weight
from rbmlib.bnn.hmc import TARGET_ACCEPTANCE, accept, trajectory
from rbmlib.bnn.mass import LayerMass
from rbmlib.bnn.posterior import Posterior
from rbmlib.boltzmann import Estimate

LEAPFROG_STEPS = 6
PILOT_CHAINS = 4
MASS_PERIOD = 20


def annealed_log_evidence(
    posterior: Posterior, rng: np.random.Generator, n_steps: int = 1000, n_chains: int = 64
) -> Estimate:
    """El ``Estimate`` de log p(datos), por el camino p(θ) · p(datos dado θ)^λ, con una trayectoria de HMC en cada λ.

    Unas cadenas piloto, que no entran en la media, eligen el paso y la masa: adaptarlos a las demás las sesgaría.
    """
    schedule = np.linspace(0, 1, n_steps + 1) ** 4  # la distribución cambia más deprisa cerca de λ = 0
    single = posterior.astype(np.float32)
    theta = posterior.sample_prior(PILOT_CHAINS + n_chains, rng)
    log_likelihood = posterior.log_likelihood(theta)
    log_weights = np.zeros(len(theta))
    step_size = 0.5
    gradients = []
    for step, lam in enumerate(schedule[1:].tolist()):
        log_weights += (lam - schedule[step]) * log_likelihood
        gradient = single.tempered(lam).gradient
        gradients.append(gradient(theta[:PILOT_CHAINS]))
        if step % MASS_PERIOD == 0:
            mass = LayerMass.of(posterior.network, posterior.prior.scale, np.vstack(gradients))
            gradients.clear()
        proposal, gain = trajectory(gradient, theta, step_size, LEAPFROG_STEPS, rng, mass)
        proposed = posterior.log_likelihood(proposal)
        gain -= lam * (proposed - log_likelihood) + posterior.log_prior(proposal) - posterior.log_prior(theta)
        accepted, _ = accept(gain, rng)
        theta[accepted], log_likelihood[accepted] = proposal[accepted], proposed[accepted]
        step_size *= np.exp(0.3 * (accept(gain[:PILOT_CHAINS], rng)[1] - TARGET_ACCEPTANCE))
    return log_mean_weight(log_weights[PILOT_CHAINS:])
