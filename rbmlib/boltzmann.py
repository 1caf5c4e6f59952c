"""La distribución de Boltzmann sobre estados que se pueden enumerar (capítulo 1)."""

from typing import NamedTuple

import numpy as np

from rbmlib.numerics import softmax

MAX_EXACT_UNITS = 25


class Estimate(NamedTuple):
    """Un valor y su error estándar, que es 0 si el cálculo fue exacto."""

    value: float
    error: float


def binary_states(n_units: int, start: int = 0, stop: int | None = None) -> np.ndarray:
    """Los vectores de ceros y unos, uno por fila: forma (2ⁿ, n).

    La fila m es el número m escrito en binario. Con ``start`` y ``stop`` se obtiene solo ese tramo de filas.
    """
    if n_units > MAX_EXACT_UNITS:
        raise ValueError(
            f"Una suma exacta sobre {n_units} unidades tiene 2^{n_units} términos; el límite es 2^{MAX_EXACT_UNITS}."
        )
    numbers = np.arange(start, 2**n_units if stop is None else min(stop, 2**n_units))
    return ((numbers[:, None] >> np.arange(n_units)[::-1]) & 1).astype(float)


def state_index(states: np.ndarray) -> np.ndarray:
    """La fila que ocupa cada estado en ``binary_states``: de (..., n) a (...). Acepta 0/1 y −1/+1."""
    return (states > 0) @ 2 ** np.arange(states.shape[-1])[::-1]


def boltzmann_distribution(energies: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """p(x) = exp(−E(x)/T) / Z, dadas las energías de todos los estados."""
    if not temperature > 0:
        raise ValueError(f"La temperatura debe ser positiva; se recibió {temperature!r}.")
    return softmax(np.ravel(energies) / -temperature).reshape(np.shape(energies))
