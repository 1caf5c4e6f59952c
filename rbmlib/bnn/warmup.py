"""El calentamiento de HMC, que aprende su paso y su masa y, si se le pide, las escalas y el ruido (capítulo 13)."""

from dataclasses import dataclass, replace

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

    def step(self, theta: np.ndarray, remaining: float) -> np.ndarray:
        """La nueva escala de cada peso, tras un paso con esas muestras. ``remaining`` baja de 1 a 0, y lo frena."""
        gradient = self.model.gradient(self.log_factors, theta)
        self._n_steps += 1
        self._square += (gradient**2 - self._square) / min(self._n_steps, 10)
        self.log_factors += SCALE_RATE * min(1, 2 * remaining) * gradient / np.sqrt(self._square)
        return self.model.scales(self.log_factors)


def residual_noise(posterior: Posterior, theta: np.ndarray, n_fitted: float = 0.0) -> float:
    """El residuo típico del caminante mediano. Una fila ficticia impide que llegue a 0 si y no tiene ruido.

    Las escalas ajustadas absorben parte del ruido: como en una varianza muestral, cada una descuenta una fila.
    """
    squares = ((posterior.y - posterior.outputs(theta)[:, 0]) ** 2).sum(axis=1)
    fictitious = SMALLEST_RESIDUAL * (posterior.y.std() or 1)
    return float(np.sqrt((np.median(squares) + fictitious**2) / max(len(posterior.y) - n_fitted, len(posterior.y) / 2)))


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

    Con ``scale_model`` aprende las escalas a priori, y con ``learn_noise``, el ruido. Al final todo queda fijo.
    """
    ascent = scale_model and ScaleAscent(scale_model)
    n_learning = NOISE_STEPS if learn_noise else SCALE_STEPS if ascent else MASS_STEPS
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
        if step < n_learning and (ascent or learn_noise):
            if ascent:
                posterior = replace(posterior, prior_scale=ascent.step(theta, 1 - step / n_learning))
            if learn_noise:
                noise = residual_noise(posterior, theta, ascent.n_fitted if ascent else 0)
                posterior = replace(posterior, likelihood=Gaussian(noise))
            move.gradient = posterior.astype(np.float32).gradient
            chains.state.log_prob = None  # emcee lo calcula de nuevo
        if report:
            report("Calentando", step + 1, n_learning + SETTLING_STEPS)
    return Warm(posterior, move, theta)
