"""El calentamiento de HMC, que aprende su paso y su masa y, si se le pide, las escalas y el ruido (capítulo 13)."""

from dataclasses import dataclass, replace
from math import exp
from typing import Any

import numpy as np

from rbmlib.bnn.chains import Chains
from rbmlib.bnn.hmc import HamiltonianMove
from rbmlib.bnn.likelihoods import Gaussian
from rbmlib.bnn.mass import LayerMass
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.prior import ScaleModel
from rbmlib.markov import Report

MASS_STEPS = 20
SCALE_STEPS = 120
NOISE_STEPS = 360  # el ruido baja poco a poco, y los caminantes van mejorando su ajuste con él
SETTLING_STEPS = 20
MASS_PERIOD = 10
SHUT = 0.01
OPEN_AT = 0.5
SCALE_RATE = 0.12
SMALLEST_RESIDUAL = 0.05  # en desviaciones típicas de y


class Ascent:
    """Sube por un gradiente ruidoso. Cada coordenada se divide por el tamaño reciente de su gradiente."""

    def __init__(self) -> None:
        self._square: np.ndarray | float = 0.0
        self._n_steps = 0

    def step(self, gradient: np.ndarray, remaining: float) -> np.ndarray:
        """El desplazamiento. ``remaining`` baja de 1 a 0, y lo frena."""
        self._n_steps += 1
        self._square += (gradient**2 - self._square) / min(self._n_steps, 10)
        return SCALE_RATE * min(1, 2 * remaining) * gradient / (np.sqrt(self._square) + 1e-300)


def residual_noise(posterior: Posterior, theta: np.ndarray, n_fitted: float = 0.0) -> float:
    """El residuo típico del caminante mediano. Una fila ficticia impide que llegue a 0 si y no tiene ruido.

    Las escalas ajustadas absorben parte del ruido: como en una varianza muestral, cada una descuenta una fila.
    """
    squares = posterior.weighted((posterior.y - posterior.outputs(theta)[:, 0]) ** 2).sum(axis=1)
    n_rows = posterior.weighted(np.ones(len(posterior.y))).sum()
    fictitious = SMALLEST_RESIDUAL * (posterior.y.std() or 1)
    return float(np.sqrt((np.median(squares) + fictitious**2) / max(n_rows - n_fitted, n_rows / 2)))


def shifted(likelihood: Any, steps: np.ndarray) -> Any:
    """La verosimilitud con cada parámetro de ``LEARNED`` a exp(paso) veces la distancia que lo separaba de su cota."""
    bounds = zip(likelihood.LEARNED.items(), steps, strict=True)
    return replace(likelihood, **{name: low + (getattr(likelihood, name) - low) * exp(x) for (name, low), x in bounds})


def noise_gradient(posterior: Posterior, theta: np.ndarray) -> np.ndarray:
    """El gradiente de la log-evidencia respecto de los pasos de ``shifted``: el de la log-verosimilitud media."""
    likelihood: Any = posterior.likelihood
    f = posterior.outputs(theta)
    targets = likelihood.targets(posterior.y)

    def log_likelihood(steps: np.ndarray) -> float:
        return posterior.weighted(shifted(likelihood, steps).log_density(f, targets)).sum(axis=1).mean()

    nudges = 1e-4 * np.eye(len(likelihood.LEARNED))
    return np.array([log_likelihood(nudge) - log_likelihood(-nudge) for nudge in nudges]) / 2e-4


@dataclass(frozen=True)
class Warm:
    """La posterior con lo aprendido, el movimiento ya ajustado y dónde quedaron los caminantes."""

    posterior: Posterior
    move: HamiltonianMove
    walkers: np.ndarray


def warm_up(
    posterior: Posterior,
    n_walkers: int,
    rng: np.random.Generator,
    report: Report | None = None,
    scale_model: ScaleModel | None = None,
    learn_noise: bool = False,
) -> Warm:
    """Lleva los caminantes de la distribución a priori a la posterior, que entre tanto va cambiando.

    Con ``scale_model`` aprende las escalas a priori, y con ``learn_noise``, el ruido de ``Gaussian`` o los parámetros que
    otra verosimilitud nombre en ``LEARNED``. Al final todo queda fijo.
    """
    learner = _Learner(posterior, scale_model, learn_noise)
    n_learning = NOISE_STEPS if learn_noise else SCALE_STEPS if scale_model else MASS_STEPS
    posterior = learner.current(remaining=1)
    theta = posterior.sample_prior(n_walkers, rng)
    move = HamiltonianMove(posterior.astype(np.float32).gradient)
    gradients = []
    chains = Chains(lambda theta: posterior.log_density(theta), move, theta, rng)  # la posterior de cada momento
    for step in range(n_learning + SETTLING_STEPS):
        if step <= n_learning:
            gradients.append(move.gradient(theta))
            if step % MASS_PERIOD == 0:
                move.mass = LayerMass.of(posterior.network, posterior.prior.scale, np.vstack(gradients))
                gradients.clear()
                move.n_tunings = min(move.n_tunings, 3)  # con otra masa, el paso debe poder cambiar deprisa
        chains.advance(1, warmup=True)
        theta = chains.state.coords
        if step < n_learning and (scale_model or learn_noise):
            posterior = learner.learn(theta, remaining=1 - step / n_learning)
            move.gradient = posterior.astype(np.float32).gradient
            chains.state.log_prob = None  # emcee lo calcula de nuevo
        if report:
            report("Calentando", step + 1, n_learning + SETTLING_STEPS)
    return Warm(posterior, move, theta)


class _Learner:
    """Las escalas y el ruido de cada momento del calentamiento. ``remaining`` baja de 1 a 0."""

    def __init__(self, posterior: Posterior, scale_model: ScaleModel | None, learn_noise: bool) -> None:
        if learn_noise and type(posterior.likelihood) is not Gaussian and not hasattr(posterior.likelihood, "LEARNED"):
            raise ValueError(
                "Con learn_noise, tu verosimilitud debe nombrar en LEARNED los parámetros que se aprenden."
            )
        self.posterior = posterior
        self.scale_model = scale_model
        self.learn_noise = learn_noise
        self.log_factors = np.zeros(scale_model.n_factors if scale_model else 0)
        self.scale_ascent, self.noise_ascent = Ascent(), Ascent()

    def current(self, remaining: float) -> Posterior:
        """La salida del ruido empieza cerrada: abierta desde el principio, tomaría por ruido la señal aún sin ajustar."""
        scale = self.scale_model.scales(self.log_factors) if self.scale_model else self.posterior.prior.scale.copy()
        if self._shut(remaining):
            scale[-self.posterior.network.n_hidden - 1 :] *= SHUT
        return replace(self.posterior, prior_scale=scale)

    def _shut(self, remaining: float) -> bool:
        return getattr(self.posterior.network, "noise_output", False) and remaining > OPEN_AT

    def learn(self, theta: np.ndarray, remaining: float) -> Posterior:
        """Un paso por el gradiente de la evidencia, con los caminantes como muestras."""
        if self.scale_model:
            gradient = self.scale_model.gradient(self.log_factors, theta)
            if self._shut(remaining):
                gradient[-1] = 0
            self.log_factors += self.scale_ascent.step(gradient, remaining)
        likelihood = self.posterior.likelihood
        if self.learn_noise and type(likelihood) is Gaussian:
            # Con una a priori N(0, 1), cada factor cuenta como ajustado por su cuadrado, hasta 1.
            n_fitted = np.minimum(self.log_factors**2, 1).sum()
            likelihood = Gaussian(residual_noise(self.posterior, theta, n_fitted))
        elif self.learn_noise:
            likelihood = shifted(likelihood, self.noise_ascent.step(noise_gradient(self.posterior, theta), remaining))
        self.posterior = replace(self.posterior, likelihood=likelihood)
        return self.current(remaining)
