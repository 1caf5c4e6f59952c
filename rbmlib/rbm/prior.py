"""Una distribución a priori de colas pesadas, que encoge los pesos débiles y deja crecer los fuertes (capítulo 7)."""

import numpy as np

from rbmlib.rbm.groups import Groups

SQUARED_SCALE = 0.75


def cauchy_decay(U: np.ndarray, groups: Groups, n_rows: int) -> np.ndarray:
    """El decaimiento de cada peso, 2 / (filas · (s² + ‖u‖²)), con la forma de U: (visibles, ocultas).

    u son los pesos que unen una variable con una unidad oculta. Su densidad a priori es proporcional a
    1 / (s² + ‖u‖²), como la de Cauchy, con s² = 0.75. El gradiente de su logaritmo, repartido entre las filas, es −u
    por este decaimiento.
    """
    squared_norms = np.add.reduceat(U**2, groups.starts)
    return (2 / n_rows / (SQUARED_SCALE + squared_norms))[groups.owner]
