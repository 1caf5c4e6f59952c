"""Monte Carlo hamiltoniano (HMC), escrito como un movimiento de emcee (capítulo 10)."""

import emcee
import numpy as np

from rbmlib.bnn.mass import UNIT_MASS, Mass
from rbmlib.markov import Field

Random = np.random.Generator | np.random.RandomState

TARGET_ACCEPTANCE = 0.88
LONGEST_TRAJECTORY = 2.4  # una normal de desviación típica 1 se olvida en π/2; la duración media queda cerca
MAX_LEAPFROG_STEPS = 100
DIVERGENT_ENERGY = 1000.0


def leapfrog(
    gradient: Field,
    position: np.ndarray,
    momentum: np.ndarray,
    step_size: np.ndarray | float,
    n_steps: int,
    mass: Mass = UNIT_MASS,
) -> tuple[np.ndarray, np.ndarray]:
    """Integra la dinámica de Hamilton de forma reversible y sin alterar el volumen.

    ``gradient`` es el de la log-densidad. Devuelve la posición y el momento tras ``n_steps`` saltos de (10.9), con
    la forma de los iniciales: (caminantes, dimensión).
    """
    momentum = momentum + step_size / 2 * gradient(position)
    for remaining in reversed(range(n_steps)):
        position = position + step_size * mass.velocity(momentum)
        momentum += (step_size if remaining else step_size / 2) * gradient(position)
    return position, momentum


def trajectory(
    gradient: Field, start: np.ndarray, step_size: float, n_steps: int, random: Random, mass: Mass = UNIT_MASS
) -> tuple[np.ndarray, np.ndarray]:
    """Lanza cada caminante con un momento al azar. Devuelve dónde acaba y cuánta energía cinética ganó.

    ``start`` es (caminantes, dimensión). Cada uno usa un salto algo distinto, para no atascarse en un valle
    estrecho. El que desborda vuelve a su sitio con ganancia infinita, que asegura el rechazo: emcee abortaría
    ante un NaN.
    """
    steps = step_size * random.uniform(0.5, 1.5, (len(start), 1))
    noise = random.standard_normal(start.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        position, final = leapfrog(gradient, start, mass.momentum(noise), steps, n_steps, mass)
        gain = (final * mass.velocity(final) - noise**2).sum(axis=1) / 2
    finite = np.isfinite(gain) & np.isfinite(position).all(axis=1)
    return np.where(finite[:, None], position, start), np.where(finite, gain, np.inf)


def accept(energy_gain: np.ndarray, random: Random) -> tuple[np.ndarray, float]:
    """La regla de Metropolis: qué trayectorias se aceptan, y la media de sus probabilidades, min(1, exp(−ganancia))."""
    probabilities = np.exp(-np.maximum(energy_gain, 0))
    return random.random(len(probabilities)) < probabilities, probabilities.mean()


class HamiltonianMove(emcee.moves.Move):
    """Mueve cada caminante por su propia trayectoria, sin mirar a los demás.

    ``gradient`` recibe y devuelve (caminantes, dimensión). Puede ser aproximado, en ``float32`` por ejemplo:
    la aceptación usa la densidad exacta. ``scale`` es la desviación típica en la dirección más ancha, y fija
    la duración de las trayectorias; con una matriz de masa, ``mass``, se mide en las unidades de esta. El salto solo
    se adapta mientras emcee corre con ``tune=True``.
    """

    def __init__(self, gradient: Field, scale: float = 1.0, mass: Mass = UNIT_MASS) -> None:
        self.gradient = gradient
        self.scale = scale
        self.mass = mass
        self.step_size = 0.1 * scale
        self.max_steps = MAX_LEAPFROG_STEPS
        self.divergences = self.n_gradients = self.n_tunings = 0
        self._acceptance = TARGET_ACCEPTANCE

    def propose(self, model: emcee.model.Model, state: emcee.State) -> tuple[emcee.State, np.ndarray]:
        """Una trayectoria por caminante, aceptada o rechazada con la regla de Metropolis."""
        random = model.random
        # Con una duración fija, la trayectoria podría volver siempre cerca de donde salió.
        longest = min(LONGEST_TRAJECTORY * self.scale / self.step_size, self.max_steps)
        n_steps = int(np.ceil(random.uniform(0.25, 1) * longest))
        position, kinetic_gain = trajectory(self.gradient, state.coords, self.step_size, n_steps, random, self.mass)
        self.n_gradients += n_steps
        with np.errstate(over="ignore"):
            log_prob, _ = model.compute_log_prob_fn(position)
        energy_gain = kinetic_gain + state.log_prob - log_prob
        self.divergences += int((energy_gain > DIVERGENT_ENERGY).sum())
        accepted, self._acceptance = accept(energy_gain, random)
        return self.update(state, emcee.State(position, log_prob=log_prob), accepted), accepted

    def tune(self, state: emcee.State, accepted: np.ndarray) -> None:
        """Alarga el salto si se acepta de más y lo acorta si se acepta de menos, cada vez con menos fuerza."""
        self.n_tunings += 1
        self.step_size *= np.exp(2 * (self._acceptance - TARGET_ACCEPTANCE) / self.n_tunings**0.6)
