"""El calentamiento de HMC, que aprende su paso y su masa y, si se le pide, las escalas y el ruido (capítulo 13)."""

from dataclasses import dataclass, replace
from math import exp
from typing import Any, NamedTuple

import numpy as np

from rbmlib.bnn.chains import Chains
from rbmlib.bnn.hmc import MAX_LEAPFROG_STEPS, HamiltonianMove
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
SHUT_STEPS = 160  # los de una red con salida para el ruido, mientras la tiene cerrada
OPEN_STEPS = 40  # y los de cada una de las dos etapas que siguen
LONG_TRAJECTORY = 250  # saltos: con poco ruido, unas pocas trayectorias largas avanzan más que muchas cortas
SHUTTER = 0.01  # lo que encoge hasta entonces su escala a priori
ROUGH_ROWS = 2000  # y las filas que bastan hasta entonces
SCALE_RATE = 0.12
SMALLEST_RESIDUAL = 0.05  # en desviaciones típicas de y


class _Stage(NamedTuple):
    """Una etapa: cuántos factores de las escalas y parámetros del ruido aprende (``None``, todos), y con qué saltos."""

    n_factors: int | None = None
    n_noise: int | None = None
    max_steps: int = MAX_LEAPFROG_STEPS


SHUT = _Stage(n_factors=2, n_noise=1, max_steps=LONG_TRAJECTORY)  # la escala de cada capa y el tamaño del ruido
SYMMETRIC = _Stage(n_noise=2)  # todo, salvo la asimetría
FREE = _Stage()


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
    if learn_noise and posterior.network.noise_output:
        stages = [SHUT] * SHUT_STEPS + [SYMMETRIC] * OPEN_STEPS + [FREE] * OPEN_STEPS
    else:
        stages = [FREE] * (NOISE_STEPS if learn_noise else SCALE_STEPS if scale_model else MASS_STEPS)
    n_steps = len(stages) + SETTLING_STEPS
    ascent = scale_model and ScaleAscent(scale_model)
    scale = ascent.model.scales(ascent.log_factors) if ascent else posterior.prior.scale
    whole = replace(posterior, prior_scale=scale)
    posterior = _during(stages[0], whole)

    theta = posterior.sample_prior(n_walkers, rng)
    move = HamiltonianMove(posterior.astype(np.float32).gradient)
    gradients = []
    chains = Chains(lambda theta: posterior.log_density(theta), move, theta, rng)  # la posterior de cada momento
    for step in range(n_steps):
        if step <= len(stages):
            gradients.append(move.gradient(theta))
            if step % MASS_PERIOD == 0:
                move.mass = LayerMass.of(posterior.network, posterior.prior.scale, np.vstack(gradients))
                gradients.clear()
                move.n_tunings = min(move.n_tunings, 3)  # con otra masa, el paso debe poder cambiar deprisa
        chains.advance(1, warmup=True)
        theta = chains.state.coords
        if step < len(stages) and (ascent or learn_noise):
            stage = stages[step]
            remaining = 1 - step / len(stages)
            if ascent:
                scale = ascent.step(theta, remaining, stage.n_factors)
            if not learn_noise:
                likelihood = posterior.likelihood
            elif gaussian:  # su mejor ruido tiene fórmula, y no hay que buscarlo paso a paso
                likelihood = Gaussian(residual_noise(posterior, theta, ascent.n_fitted if ascent else 0))
            else:
                likelihood = refitted(posterior, theta, _rate(remaining), stage.n_noise)
            posterior = _during(stage, replace(whole, prior_scale=scale, likelihood=likelihood))
            move.gradient = posterior.astype(np.float32).gradient
            move.max_steps = stage.max_steps
            chains.state.log_prob = None  # emcee lo calcula de nuevo
        if report:
            report("Calentando", step + 1, n_steps)
    return Warm(posterior, move, theta)


def _during(stage: _Stage, posterior: Posterior) -> Posterior:
    """La posterior que se muestrea en esa etapa. En ``SHUT`` tiene menos filas, y la salida del ruido casi nula."""
    if stage is not SHUT:
        return posterior
    scale = np.array(posterior.prior_scale, float)
    scale[-posterior.network.n_hidden - 1 :] *= SHUTTER
    n_rows = len(posterior.X)
    return replace(posterior.on_rows(np.arange(0, n_rows, n_rows // ROUGH_ROWS or 1)), prior_scale=scale)
