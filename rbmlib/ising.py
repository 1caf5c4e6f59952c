"""El modelo de Ising: espines xᵢ = ±1 que tienden a parecerse a sus vecinos (capítulos 1 y 2)."""

import numpy as np

from rbmlib.boltzmann import binary_states


def spin_states(n_spins: int) -> np.ndarray:
    """Los vectores de −1 y +1, uno por fila y en el orden de ``binary_states``: forma (2ⁿ, n)."""
    return 2 * binary_states(n_spins) - 1


def ring(n_spins: int) -> np.ndarray:
    """Los acoplamientos de un anillo, de forma (n, n): Jᵢⱼ vale 1 si i y j son vecinos, y 0 si no."""
    if n_spins < 3:
        raise ValueError(f"Para cerrar un anillo hacen falta al menos 3 espines; se recibió {n_spins!r}.")
    following = np.roll(np.eye(n_spins), 1, axis=1)
    return following + following.T


def lattice(side: int) -> np.ndarray:
    """Los acoplamientos de una malla cuadrada, numerada por filas: forma (lado², lado²).

    Cada fila y cada columna es un anillo, así que todos los espines tienen cuatro vecinos.
    """
    line, identity = ring(side), np.eye(side)
    return np.kron(identity, line) + np.kron(line, identity)


def energy(x: np.ndarray, couplings: np.ndarray) -> np.ndarray:
    """E(x) = −½ xᵀJx, de (..., n) a (...). Con J simétrica y de diagonal nula, cada pareja cuenta una vez."""
    return -((x @ couplings) * x).sum(axis=-1) / 2
