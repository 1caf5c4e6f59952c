"""Muestrear, y alargar la corrida hasta que sus predicciones sean de fiar (capítulo 10)."""

import warnings
from collections.abc import Iterator
from typing import Any

import emcee
import numpy as np

from rbmlib.bnn.chains import Chains
from rbmlib.bnn.diagnostics import MAX_RHAT, MIN_ESS, Diagnostics, monte_carlo_error, worst_rhat_and_ess
from rbmlib.bnn.hmc import HamiltonianMove
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.warmup import Warm, warm_up
from rbmlib.markov import Field, Report

MOVES = ("hmc", "stretch", "de")
HMC_WALKERS = 16
NOISE_WALKERS = 8  # con una salida para el ruido, cada uno suele quedarse en su moda
LARGE_PROBLEM = 4000  # filas × unidades ocultas: desde aquí cada caminante cuesta, y un clasificador usa la mitad
HUGE_PROBLEM = 10**6  # filas × pesos: desde aquí se usa la cuarta parte
FIRST_RUN = 250  # con menos de 16 caminantes, la mitad
GRADIENT_BUDGET = 50_000  # por caminante, sin el calentamiento
WORK_BUDGET = 15 * 10**9  # lo mismo, por las filas y por los pesos: unos diez segundos
STEP_BUDGET = 8000
RARE_DIVERGENCES = 0.001
MAX_RESTARTS = 6
MIN_STEPS_TO_JUDGE = 10
WATCHED_ROWS = 100
MAX_STORED_BYTES = 2 * 10**9


class ConvergenceError(FloatingPointError):
    """Los caminantes no dieron un solo paso, así que no hay muestras de la posterior."""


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
    warm: Warm | None = None,
) -> tuple[np.ndarray, Diagnostics]:
    """Muestras de forma (pasos, caminantes, pesos), y sus diagnósticos. HMC puede seguir un calentamiento, ``warm``.

    Con ``n_steps=None`` duplica la corrida hasta que converge, mientras quepa esperar que lo haga dentro del
    presupuesto. Si termina sin converger, avisa con un ``ConvergenceWarning``. Mientras las divergencias no sean raras,
    acorta el paso y vuelve a empezar.
    """
    n_walkers, budget = plan(posterior, move_name, n_walkers, n_steps)
    if move_name == "hmc":
        warm = warm or warm_up(posterior, n_walkers, rng, report)
        chains = Chains(posterior.log_density, warm.move, warm.walkers, rng)
    else:
        move = make_move(move_name, posterior.gradient, 1.0)
        chains = Chains(posterior.log_density, move, posterior.sample_prior(n_walkers, rng), rng)
        chains.advance(budget, warmup=True, report=report)
    watched = posterior.on_rows(rng.permutation(len(posterior.X))[:WATCHED_ROWS])

    affordable = min(GRADIENT_BUDGET, WORK_BUDGET / (len(posterior.X) * posterior.network.n_weights))
    for length in _doublings(chains, budget, report):
        if n_steps is None or length == budget:
            diagnostics = _diagnose(chains, watched)
            if diagnostics.converged or _growth_needed(diagnostics) * chains.move.n_gradients > affordable:
                break
    if not diagnostics.converged:
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn(
            "El muestreo no convergió: las predicciones promedian caminantes que no coinciden. Pueden ser buenas, pero "
            "nada lo asegura: compruébalas, con sus intervalos, en filas que el modelo no haya visto. "
            f"({diagnostics}; se exige R-hat <= {MAX_RHAT} y ESS >= {MIN_ESS}. Aumenta n_steps si falta poco.)",
            ConvergenceWarning,
            stacklevel=4,
        )
    return chains.draws, diagnostics


def _growth_needed(diagnostics: Diagnostics) -> float:
    """Cuántas veces más larga tendría que ser la corrida: R̂ − 1 baja como 1 / pasos, y lo mínimo es duplicarla."""
    return max((diagnostics.rhat - 1) / (MAX_RHAT - 1), 2)


def _doublings(chains: Chains, budget: int, report: Report | None) -> Iterator[int]:
    """Duplica la corrida hasta ``budget`` pasos, y entrega cada vez su longitud."""
    move = chains.move
    length = move.divergences = move.n_gradients = 0
    first_run = FIRST_RUN if chains.sampler.nwalkers >= HMC_WALKERS else FIRST_RUN // 2
    restarts_left = MAX_RESTARTS
    while length < budget:
        more = min(length or first_run, budget - length)
        chains.advance(more, report=report)
        length += more
        diverging = move.divergences > RARE_DIVERGENCES * length * chains.sampler.nwalkers
        if diverging and restarts_left:
            restarts_left -= 1
            move.step_size *= 0.7
            chains.sampler.reset()
            length = move.divergences = move.n_gradients = 0
        else:
            yield length


def plan(posterior: Posterior, move_name: str, n_walkers: int | None, n_steps: int | None) -> tuple[int, int]:
    """El número de caminantes y el máximo de pasos, o un error si la corrida es imposible."""
    n_weights = posterior.network.n_weights
    if move_name == "hmc":
        n_walkers = n_walkers or _hmc_walkers(posterior)
    elif n_steps is None:
        raise ValueError(f"move={move_name!r} necesita un n_steps explícito, por ejemplo 5000.")
    elif n_walkers is None:
        n_walkers = 2 * n_weights + 2
    elif n_walkers < 2 * n_weights:
        raise ValueError(f"Con move={move_name!r} y {n_weights} pesos, n_walkers debe ser al menos {2 * n_weights}.")
    affordable = MAX_STORED_BYTES // (8 * n_walkers * (n_weights + WATCHED_ROWS))
    if affordable < (n_steps or FIRST_RUN):
        raise ValueError(
            f"Las muestras de {n_walkers} caminantes y {n_weights} pesos pasarían del límite de 2 GB, donde "
            f"caben {affordable} pasos. Reduce n_steps, n_walkers o n_hidden."
        )
    return n_walkers, n_steps or min(STEP_BUDGET, affordable)


def _hmc_walkers(posterior: Posterior) -> int:
    network, n_rows = posterior.network, len(posterior.X)
    if n_rows * network.n_weights >= HUGE_PROBLEM:
        return HMC_WALKERS // 4
    if posterior.is_regression:
        return NOISE_WALKERS if network.noise_output else HMC_WALKERS
    return HMC_WALKERS // 2 if n_rows * network.n_hidden >= LARGE_PROBLEM else HMC_WALKERS


def _diagnose(chains: Chains, watched: Posterior) -> Diagnostics:
    """Juzga las predicciones de unas filas, y no los pesos, que tienen modas simétricas."""
    n_steps, n_walkers, n_weights = chains.draws.shape
    theta = chains.draws.reshape(-1, n_weights)
    acceptance = float(chains.sampler.acceptance_fraction.mean())
    if acceptance == 0 and n_steps >= MIN_STEPS_TO_JUDGE:
        raise ConvergenceError(
            "El muestreo divergió: no se aceptó ningún paso. Reduce prior_scale o usa standardize=True."
        )
    if watched.is_regression:
        values = watched.outputs(theta)[:, 0].reshape(n_steps, n_walkers, -1)
        likelihood: Any = watched.likelihood
        error = monte_carlo_error(values, likelihood.noise)
    else:
        values = watched.row_log_likelihood(theta).reshape(n_steps, n_walkers, -1)
        error = monte_carlo_error(np.exp(values))
    return Diagnostics(*worst_rhat_and_ess(values), acceptance, chains.move.divergences, n_steps, error)
