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
NOISE_STEPS = 330  # el ruido baja poco a poco, y los caminantes van mejorando su ajuste con él
SETTLING_STEPS = 20
MASS_PERIOD = 10
OPEN_STEPS = 170  # los que se añaden con la salida del ruido ya abierta
SHUT = 0.01  # lo que encoge hasta entonces su escala a priori
ROUGH_ROWS = 2000  # y las filas que bastan hasta entonces
SCALE_RATE = 0.12
SMALLEST_RESIDUAL = 0.05  # en desviaciones típicas de y


class ScaleAscent:
    """Sube por el gradiente de la evidencia. Cada factor se divide por el tamaño reciente de su gradiente."""

    def __init__(self, model: ScaleModel) -> None:
        self.model = model
        self.log_factors = np.zeros(model.n_factors)
        self._square = np.zeros(model.n_factors)
        self._n_steps = 0

    @property
    def n_fitted(self) -> float:
        """Cuántos factores han fijado los datos. Con una a priori N(0, 1), cada uno cuenta por su cuadrado, hasta 1."""
        return float(np.minimum(self.log_factors**2, 1).sum())

    def step(self, theta: np.ndarray, remaining: float, n_free: int | None = None) -> np.ndarray:
        """La nueva escala de cada peso, tras un paso con esas muestras. ``remaining`` baja de 1 a 0, y lo frena.

        Con ``n_free``, solo se mueven los primeros factores.
        """
        gradient = self.model.gradient(self.log_factors, theta)
        self._n_steps += 1
        self._square += (gradient**2 - self._square) / min(self._n_steps, 10)
        self.log_factors[:n_free] += (_rate(remaining) * gradient / np.sqrt(self._square))[:n_free]
        return self.model.scales(self.log_factors)


def _rate(remaining: float) -> float:
    return SCALE_RATE * min(1, 2 * remaining)


def residual_noise(posterior: Posterior, theta: np.ndarray, n_fitted: float = 0.0) -> float:
    """El residuo típico del caminante mediano. Una fila ficticia impide que llegue a 0 si y no tiene ruido.

    Las escalas ajustadas absorben parte del ruido: como en una varianza muestral, cada una descuenta una fila.
    """
    squares = posterior.weighted((posterior.y - posterior.outputs(theta)[:, 0]) ** 2).sum(axis=1)
    n_rows = posterior.weighted(np.ones(len(posterior.y))).sum()
    fictitious = SMALLEST_RESIDUAL * (posterior.y.std() or 1)
    return float(np.sqrt((np.median(squares) + fictitious**2) / max(n_rows - n_fitted, n_rows / 2)))


def refitted(posterior: Posterior, theta: np.ndarray, rate: float, n_free: int | None = None) -> Any:
    """La verosimilitud, tras mover cada parámetro de su ``LEARNED`` hacia donde sube la evidencia.

    La pendiente de la evidencia es la de la log-verosimilitud media de las muestras ``theta``. ``LEARNED`` da la cota
    inferior de cada parámetro, y el logaritmo de su distancia a ella cambia en ``rate``.
    """
    likelihood: Any = posterior.likelihood
    f = posterior.outputs(theta)
    targets = likelihood.targets(posterior.y)
    for name, lowest in list(likelihood.LEARNED.items())[:n_free]:
        distance = getattr(likelihood, name) - lowest
        trials = [replace(likelihood, **{name: lowest + distance * exp(step)}) for step in (-rate, rate)]
        likelihood = max(trials, key=lambda trial: posterior.weighted(trial.log_density(f, targets)).sum())
    return likelihood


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

    Con ``scale_model`` aprende las escalas a priori, y con ``learn_noise``, el ruido de ``Gaussian`` o los parámetros
    que otra verosimilitud nombre en ``LEARNED``. Al final todo queda fijo.

    Una red con salida para el ruido empieza con ella cerrada, y solo aprende el tamaño del ruido y la escala de cada
    capa. Si no, tomaría por ruido, o por columnas inútiles, la señal que aún no ha ajustado. La asimetría espera aún
    más, para no confundirla con unos ruidos desiguales.
    """
    gaussian = type(posterior.likelihood) is Gaussian
    if learn_noise and not (gaussian or hasattr(posterior.likelihood, "LEARNED")):
        raise ValueError("Con learn_noise, tu verosimilitud debe nombrar en LEARNED los parámetros que se aprenden.")
    ascent = scale_model and ScaleAscent(scale_model)
    n_learning = NOISE_STEPS if learn_noise else SCALE_STEPS if ascent else MASS_STEPS
    scale = scale_model.scales(np.zeros(scale_model.n_factors)) if scale_model else posterior.prior.scale
    shutter = np.ones(len(scale))
    whole = posterior
    if shut := learn_noise and posterior.network.noise_output:
        n_learning += OPEN_STEPS
        shutter[-posterior.network.n_hidden - 1 :] = SHUT
        posterior = whole.on_rows(np.arange(0, len(whole.X), len(whole.X) // ROUGH_ROWS or 1))
    posterior = replace(posterior, prior_scale=scale * shutter)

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
        remaining = 1 - step / n_learning
        if remaining > 0 and (ascent or learn_noise):
            shut = shut and step < n_learning - OPEN_STEPS
            if ascent:
                scale = ascent.step(theta, remaining, n_free=2 if shut else None)
            likelihood = posterior.likelihood
            if learn_noise and gaussian:
                likelihood = Gaussian(residual_noise(posterior, theta, ascent.n_fitted if ascent else 0))
            elif learn_noise:
                settled = not posterior.network.noise_output or step >= n_learning - OPEN_STEPS // 2
                n_free = 1 if shut else None if settled else 2
                likelihood = refitted(posterior, theta, _rate(remaining), n_free)
            if shut:
                posterior = replace(posterior, prior_scale=scale * shutter, likelihood=likelihood)
            else:
                posterior = replace(whole, prior_scale=scale, likelihood=likelihood)
            move.gradient = posterior.astype(np.float32).gradient
            chains.state.log_prob = None  # emcee lo calcula de nuevo
        if report:
            report("Calentando", step + 1, n_learning + SETTLING_STEPS)
    return Warm(posterior, move, theta)
