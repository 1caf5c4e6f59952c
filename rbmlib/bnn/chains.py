"""Las cadenas de emcee, con su semilla y su estado (capítulo 10)."""

import emcee
import numpy as np

from rbmlib.markov import Field, Report


class Chains:
    """Los caminantes de un ``EnsembleSampler`` de emcee, con su semilla y su estado actual.

    ``start`` es (caminantes, dimensión). ``log_density`` recibe muchos caminantes y da un valor por cada uno.
    """

    def __init__(self, log_density: Field, move: emcee.moves.Move, start: np.ndarray, rng: np.random.Generator) -> None:
        self.move = move
        self.sampler = emcee.EnsembleSampler(*start.shape, log_density, moves=move, vectorize=True)
        self.state = emcee.State(start, random_state=np.random.RandomState(rng.integers(2**32)).get_state())

    def advance(self, n_steps: int, warmup: bool = False, report: Report | None = None) -> None:
        """Da ``n_steps`` pasos. En el calentamiento el movimiento se adapta y no se guarda nada."""
        states = self.sampler.sample(
            self.state, iterations=n_steps, tune=warmup, store=not warmup, skip_initial_state_check=True
        )
        for done, state in enumerate(states, start=1):
            self.state = state
            if report:
                report("Calentando" if warmup else "Muestreando", done, n_steps)

    @property
    def draws(self) -> np.ndarray:
        """Las muestras guardadas, con forma (pasos, caminantes, dimensión)."""
        return self.sampler.get_chain()
