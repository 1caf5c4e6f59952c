"""Condicionar es fijar: las unidades conocidas no se mueven, y el muestreo de Gibbs sortea el resto (capítulo 7)."""

from dataclasses import dataclass, replace

import numpy as np

from rbmlib.annealing import normalized, resample
from rbmlib.numerics import softplus
from rbmlib.rbm.groups import Groups, indicators
from rbmlib.rbm.model import RBM

NEVER = -1e4  # un sesgo con el que una unidad no se enciende


@dataclass(frozen=True, eq=False)
class Condition:
    """Lo que se sabe de cada fila: ``known`` marca, por grupos enteros, las unidades que valen lo que dice ``v``.

    Los dos son (filas, visibles), o tienen una sola fila, que vale para todas las cadenas. ``banned``, (visibles,),
    marca las unidades que no pueden salir sorteadas, una por grupo a lo sumo.
    """

    v: np.ndarray
    known: np.ndarray
    banned: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Condition":
        return self if len(self.v) == 1 else replace(self, v=self.v[rows], known=self.known[rows])

    def restrict(self, rbm: RBM) -> RBM:
        """La misma RBM, sin las unidades vetadas."""
        return replace(rbm, a=np.where(self.banned, NEVER, rbm.a).astype(rbm.a.dtype))

    def clamp(self, v: np.ndarray) -> np.ndarray:
        """Devuelve a su valor las unidades conocidas de v, sobre el mismo arreglo."""
        if self.known.any():
            np.copyto(v, self.v, where=self.known)
        return v


def clamped_gibbs(rbm: RBM, v: np.ndarray, condition: Condition, k: int, rng: np.random.Generator) -> np.ndarray:
    """La capa oculta tras k pasos de Gibbs desde v, con las unidades conocidas fijas: forma (cadenas, ocultas)."""
    rbm = condition.restrict(rbm)
    h = rbm.sample_hidden(condition.clamp(v), rng)
    for _ in range(k - 1):
        h = rbm.sample_hidden(condition.clamp(rbm.sample_visible(h, rng)), rng)
    return h


def choose_starts(rbm: RBM, states: np.ndarray, condition: Condition, n: int, rng: np.random.Generator) -> np.ndarray:
    """Los índices de n de los ``states``, que son muestras de p(h), para cada fila: forma (filas, n).

    Por la regla de Bayes, cada estado pesa p(condición dado h). Así cada moda recibe las cadenas que le tocan.
    """
    binary = Groups(rbm.n_levels).binary
    on = condition.known * condition.v
    off = np.where(condition.known, binary * (1 - condition.v), condition.banned)
    p = rbm.visible_probabilities(states).clip(1e-30, 1 - 1e-7)
    used = off.any(axis=0)
    return resample(on @ np.log(p).T + off[:, used] @ np.log1p(-p[:, used]).T, n, rng)


def level_probabilities(rbm: RBM, field: np.ndarray, units: slice, levels: np.ndarray) -> np.ndarray:
    """p(nivel dadas las demás variables) ∝ exp(−F(v)), para el grupo de esas ``units``: forma (filas, niveles).

    ``field`` es b + Wᵀv sin lo que aporta el grupo, y ``levels``, las unidades de cada nivel.
    """
    ones = np.ones(rbm.n_hidden, field.dtype)
    hidden_terms = np.column_stack([softplus(field + change) @ ones for change in levels @ rbm.W[units]])
    return normalized(levels @ rbm.a[units] + hidden_terms)


def sweep(rbm: RBM, v: np.ndarray, condition: Condition, rng: np.random.Generator) -> np.ndarray:
    """Sortea, sobre el mismo v, cada grupo desconocido dados los demás. Devuelve las probabilidades que usó.

    Su media a lo largo de una cadena estima p(vᵢ = 1 dada la condición). Si solo falta un grupo, son exactas.
    """
    groups = Groups(rbm.n_levels)
    rbm = condition.restrict(rbm)
    field = rbm.b + condition.clamp(v) @ rbm.W
    result = v.copy()
    unknown = np.broadcast_to(~condition.known[:, groups.starts], (len(v), len(groups.starts)))
    for group in np.flatnonzero(unknown.any(axis=0)):
        rows = np.flatnonzero(unknown[:, group])
        units, n_levels = groups.slices[group], groups.n_levels[group]
        levels = indicators(np.arange(n_levels), n_levels).astype(v.dtype)
        rest = field[rows] - v[rows, units] @ rbm.W[units]
        p = level_probabilities(rbm, rest, units, levels)
        drawn = levels[(np.log(p.clip(1e-30)) + rng.gumbel(size=p.shape)).argmax(axis=1)]
        v[rows, units] = drawn
        field[rows] = rest + drawn @ rbm.W[units]
        result[rows, units] = p @ levels
    return result
