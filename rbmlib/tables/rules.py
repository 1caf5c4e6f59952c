"""Las reglas de orden de una tabla, como «el monto no supera el precio»: hallarlas, comprobarlas y hacerlas cumplir.

``values`` es siempre un arreglo de (filas, columnas), con NaN donde no hay un número. Una regla es una pareja de
posiciones (i, j), y solo obliga a las filas que tienen las dos celdas.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from rbmlib.pooling import FEW_ROWS

Rule = Sequence[int]
Rounding = Callable[[int, np.ndarray, int], np.ndarray]


def find_rules(values: np.ndarray) -> list[Rule]:
    """Las parejas en que la columna i nunca supera a la j, si cinco filas lo atestiguan y sus rangos se solapan."""
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    rules: list[Rule] = []
    for i in np.flatnonzero(lows < highs).tolist():
        others = np.flatnonzero((lows < highs[i]) & (np.arange(len(lows)) != i))
        for rows in np.split(values, [16, 256, 4096]):  # casi todas las candidatas caen en las primeras filas
            others = others[~(rows[:, [i]] > rows[:, others]).any(axis=0)]
        rules += [(i, j) for j in others[(values[:, [i]] <= values[:, others]).sum(axis=0) >= FEW_ROWS].tolist()]
    return rules


def breaks(values: np.ndarray, rules: Iterable[Rule], free: np.ndarray | None = None) -> np.ndarray:
    """Qué filas rompen alguna regla. Con ``free``, solo cuentan las parejas con alguna celda marcada en ella."""
    broken = np.zeros(len(values), bool)
    for j, lesser in _by_second(rules).items():
        wrong = values[:, lesser] > values[:, [j]]
        broken |= (wrong if free is None else wrong & (free[:, lesser] | free[:, [j]])).any(axis=1)
    return broken


def enforce(values: np.ndarray, rules: Sequence[Rule], free: np.ndarray, rounding: Rounding) -> np.ndarray:
    """Mueve las celdas ``free`` lo justo: primero sube las que no dejan sitio a otra, y después baja las que sobran.

    ``rounding(j, x, sentido)`` da el primer valor que admite la columna j desde x, hacia arriba (1) o hacia abajo
    (−1), o NaN si no hay ninguno.
    """
    lowest = values.copy()
    for j in {j for rule in rules for j in rule}:
        lowest[free[:, j] & ~np.isnan(values[:, j]), j] = rounding(j, np.array([-np.inf]), 1)
    values = np.maximum(values, _push(lowest, rules, free, rounding, 1))
    return _push(values, [(j, i) for i, j in rules], free, rounding, -1)


def _push(values: np.ndarray, rules: Iterable[Rule], free: np.ndarray, rounding: Rounding, sign: int) -> np.ndarray:
    """Empuja la segunda celda de cada pareja, en el sentido ``sign``, hasta que alcanza a la primera."""
    groups = _by_second(rules)
    for _ in range(len(groups) + 1):
        before = values.copy()
        for j, others in groups.items():
            bound = sign * np.fmax.reduce(sign * values[:, others], axis=1)
            rows = free[:, j] & (sign * bound > sign * values[:, j])
            moved = rounding(j, bound[rows], sign)
            values[rows, j] = np.where(np.isnan(moved), values[rows, j], moved)
        if np.array_equal(values, before, equal_nan=True):
            break
    return values


def _by_second(rules: Iterable[Rule]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for i, j in rules:
        groups[j].append(i)
    return groups
