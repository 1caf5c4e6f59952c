"""Calentar, muestrear y alargar la corrida hasta que converja (capítulo 10)."""

import warnings
from dataclasses import replace

import emcee
import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rbmlib.bnn.diagnostics import MAX_RHAT, MIN_ESS, Diagnostics, worst_rhat_and_ess
from rbmlib.bnn.hmc import Field, HamiltonianMove
from rbmlib.bnn.posterior import Posterior
from rbmlib.markov import Report

MOVES = ("hmc", "stretch", "de")
HMC_WALKERS = 16
HMC_WARMUP = 100
FIRST_RUN = 250
STEP_BUDGET = 8000
MIN_STEPS_TO_JUDGE = 10
WATCHED_ROWS = 100
MAX_STORED_BYTES = 2 * 10**9


class ConvergenceError(RuntimeError):
    """El muestreo agotó sus pasos sin converger. Conserva ``draws`` y ``diagnostics`` para examinarlos."""

    draws: np.ndarray
    diagnostics: Diagnostics


class Chains:
    """Los caminantes de un ``EnsembleSampler`` de emcee, con su semilla y su estado actual.

    ``start`` es (caminantes, dimensión). ``log_density`` recibe muchos caminantes y da un valor por cada uno.
    """

    def __init__(self, log_density: Field, move: emcee.moves.Move, start: np.ndarray, rng: np.random.Generator) -> None:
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


def make_move(name: str, gradient: Field, scale: float) -> emcee.moves.Move:
    """El movimiento ``"hmc"``, ``"stretch"`` o ``"de"``. ``gradient`` y ``scale`` solo los usa HMC."""
    if name not in MOVES:
        raise ValueError(f"move debe ser uno de {MOVES}; se recibió {name!r}.")
    if name == "hmc":
        return HamiltonianMove(gradient, scale)
    # DESnookerMove no se ofrece: en emcee 3.1.6 subestima la varianza.
    return emcee.moves.StretchMove() if name == "stretch" else emcee.moves.DEMove()


def sample_posterior(
    posterior: Posterior,
    move_name: str,
    n_walkers: int | None,
    n_steps: int | None,
    rng: np.random.Generator,
    report: Report | None = None,
) -> tuple[np.ndarray, Diagnostics]:
    """Muestras de forma (pasos, caminantes, pesos), y sus diagnósticos.

    Con ``n_steps=None`` duplica la corrida hasta converger, o falla con ``ConvergenceError``. La convergencia
    se juzga en las predicciones de hasta 100 filas, porque los pesos tienen modas simétricas.
    """
    move = make_move(move_name, posterior.astype(np.float32).gradient, posterior.prior_scale)
    n_walkers, budget = _plan(posterior.network.n_weights, move_name, n_walkers, n_steps)
    chains = Chains(posterior.log_density, move, posterior.sample_prior(n_walkers, rng), rng)
    rows = rng.permutation(len(posterior.X))[:WATCHED_ROWS]
    watched = replace(posterior, X=posterior.X[rows], y=posterior.y[rows])

    chains.advance(min(HMC_WARMUP, budget) if move_name == "hmc" else budget, warmup=True, report=report)
    move.divergences = 0
    predictions: list[np.ndarray] = []
    length = n_steps or min(FIRST_RUN, budget)
    while True:
        chains.advance(length - len(predictions), report=report)
        predictions += [watched.row_log_likelihood(theta) for theta in chains.draws[len(predictions) :]]
        acceptance = float(chains.sampler.acceptance_fraction.mean())
        if acceptance == 0 and length >= MIN_STEPS_TO_JUDGE:
            raise FloatingPointError(
                "El muestreo divergió: no se aceptó ningún paso. Reduce prior_scale o usa standardize=True."
            )
        rhat, ess = worst_rhat_and_ess(np.array(predictions))
        diagnostics = Diagnostics(rhat, ess, acceptance, move.divergences, length)
        if diagnostics.converged or length == budget:
            break
        length = min(2 * length, budget)

    if not diagnostics.converged:
        _complain(chains.draws, diagnostics, fatal=n_steps is None)
    return chains.draws, diagnostics


def _plan(n_weights: int, move_name: str, n_walkers: int | None, n_steps: int | None) -> tuple[int, int]:
    """El número de caminantes y el máximo de pasos, o un error si la corrida es imposible."""
    hmc = move_name == "hmc"
    if not hmc and n_steps is None:
        raise ValueError(f"move={move_name!r} necesita un n_steps explícito, por ejemplo 5000.")
    n_walkers = n_walkers or (HMC_WALKERS if hmc else 2 * n_weights + 2)
    if not hmc and n_walkers < 2 * n_weights:
        raise ValueError(f"Con move={move_name!r} y {n_weights} pesos, n_walkers debe ser al menos {2 * n_weights}.")
    affordable = MAX_STORED_BYTES // (8 * n_walkers * (n_weights + WATCHED_ROWS))
    if affordable < (n_steps or FIRST_RUN):
        raise ValueError(
            f"Las muestras de {n_walkers} caminantes y {n_weights} pesos pasarían del límite de 2 GB, donde "
            f"caben {affordable} pasos. Reduce n_steps, n_walkers o n_hidden."
        )
    return n_walkers, n_steps or min(STEP_BUDGET, affordable)


def _complain(draws: np.ndarray, diagnostics: Diagnostics, fatal: bool) -> None:
    summary = f"El muestreo no convergió ({diagnostics}; se exige R-hat <= {MAX_RHAT} y ESS >= {MIN_ESS})."
    if not fatal:
        advice = "Aumenta n_steps, o usa move='hmc' con n_steps=None."
        warnings.warn(f"{summary} {advice}", ConvergenceWarning, stacklevel=5)
        return
    error = ConvergenceError(
        f"{summary} Reduce prior_scale, usa standardize=True, cambia n_hidden o fija un n_steps mayor. "
        "Las muestras están en el atributo draws de este error."
    )
    error.draws, error.diagnostics = draws, diagnostics
    raise error
