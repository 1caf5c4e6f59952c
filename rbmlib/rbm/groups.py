"""Una RBM cuyas unidades visibles forman grupos softmax, uno por variable categórica (capítulo 7)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rbmlib.numerics import log_sum_exp
from rbmlib.rbm.model import RBM


def indicators(codes: np.ndarray, n_levels: int) -> np.ndarray:
    """Las unidades de cada nivel, de (...) a (..., unidades): una sola si hay dos niveles, y si no, una por nivel."""
    return codes[..., None] == (np.array([1]) if n_levels == 2 else np.arange(n_levels))


class Groups:
    """El reparto de las unidades visibles entre variables, dado el número de niveles de cada una.

    Una variable de dos niveles es una unidad de Bernoulli, es decir, un softmax cuyo nivel «apagada» tiene
    campo 0 y no ocupa unidad. Así una sola fórmula sirve para todos los grupos a la vez.

    ``slices`` da el tramo de unidades de cada variable. Para datos binarios se usa ``Groups([2] * visibles)``.
    """

    def __init__(self, n_levels: Iterable[int]) -> None:
        self.n_levels = np.array(list(n_levels))
        sizes = np.where(self.n_levels == 2, 1, self.n_levels)
        self.starts = np.cumsum(sizes) - sizes
        self.slices = [slice(start, start + size) for start, size in zip(self.starts, sizes, strict=True)]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        # Los grupos de tamaño parecido se calculan juntos, en una tabla de (niveles, grupos) con la unidad de cada
        # nivel. Dos unidades ficticias la completan: −2 es «apagada», de campo 0, y −1, un relleno imposible.
        self._tables = []
        classes = np.ceil(np.log(self.n_levels + 1) / np.log(5))
        for members in (np.flatnonzero(classes == size) for size in np.unique(classes)):
            level = np.arange(self.n_levels[members].max())[:, None]
            spare = np.where(level < self.n_levels[members], -2, -1)
            self._tables.append((members, np.where(level < sizes[members], self.starts[members] + level, spare)))

    def log_normalizers(self, field: np.ndarray) -> np.ndarray:
        """log Σ exp(campo) dentro de cada grupo: de (..., unidades) a (..., grupos)."""
        padded = _by_unit(field)
        result = np.empty((len(self.starts), padded.shape[1]), padded.dtype)
        for members, units in self._tables:
            result[members] = log_sum_exp(padded[units], axis=0)
        return result.T.reshape(*field.shape[:-1], len(result))

    def probabilities(self, field: np.ndarray) -> np.ndarray:
        """El softmax del campo dentro de cada grupo."""
        return np.exp(field - self.log_normalizers(field)[..., self.owner])

    def draw(self, field: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Enciende en cada grupo el primer nivel cuya probabilidad acumulada supera un número uniforme."""
        padded = _by_unit(field)
        on, rows = np.zeros(padded.shape, padded.dtype), np.arange(padded.shape[1])
        uniform = rng.random((len(rows), len(self.starts))).T.astype(padded.dtype).clip(max=1 - 1e-7)
        for members, units in self._tables:
            weights = padded[units]
            weights -= weights.max(axis=0)
            cumulative = _accumulate(np.exp(weights, out=weights))
            chosen = (cumulative <= uniform[members] * cumulative[-1]).sum(axis=0, dtype=np.int16)
            on.ravel()[units[chosen, np.arange(len(members))[:, None]] * len(rows) + rows] = 1
        return on[:-2].T.reshape(field.shape)


def _by_unit(field: np.ndarray) -> np.ndarray:
    """El campo con una fila por unidad, más las dos ficticias: de (..., unidades) a (unidades + 2, estados)."""
    flat = field.reshape(-1, field.shape[-1]).T
    padded = np.empty((len(flat) + 2, flat.shape[1]), np.result_type(field, np.float32))
    padded[:-2], padded[-2], padded[-1] = flat, 0, -np.inf
    return padded


def _accumulate(x: np.ndarray) -> np.ndarray:
    """La suma acumulada por el primer eje, sobre el mismo arreglo: ``np.cumsum`` no la vectoriza."""
    for previous, current in pairwise(x):
        current += previous
    return x


@dataclass(frozen=True, eq=False)
class GroupedRBM(RBM):
    """La energía es la de siempre; cambian los estados visibles permitidos y, con ellos, p(v dado h)."""

    groups: Groups

    @property
    def n_levels(self) -> np.ndarray:
        """Cuántos valores puede tomar cada variable visible."""
        return self.groups.n_levels

    def visible_field(self, h: np.ndarray) -> np.ndarray:
        """a + Wh, guardado unidad por unidad, que es como lo recorre ``Groups``."""
        return self.a + (self.W @ h.reshape(-1, self.n_hidden).T).T.reshape(*h.shape[:-1], self.n_visible)

    def hidden_free_energy(self, h: np.ndarray) -> np.ndarray:
        """−log Σᵥ exp(−E(v, h)), con la suma sobre los estados permitidos."""
        return -(h @ self.b) - self.groups.log_normalizers(self.visible_field(h)).sum(axis=-1)

    def visible_probabilities(self, h: np.ndarray) -> np.ndarray:
        """p(vᵢ = 1 dado h): el softmax de a + Wh dentro del grupo de i."""
        return self.groups.probabilities(self.visible_field(h))

    def sample_visible(self, h: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Una muestra de v dado h, con un nivel por variable."""
        return self.groups.draw(self.visible_field(h), rng)


def with_groups(rbm: RBM, groups: Groups) -> RBM:
    """Los parámetros de ``rbm`` sobre esos grupos. Si todos tienen dos niveles, es la RBM binaria."""
    if len(groups.owner) != rbm.n_visible:
        raise ValueError(f"Los grupos ocupan {len(groups.owner)} unidades, y la RBM tiene {rbm.n_visible}.")
    return rbm if (groups.n_levels == 2).all() else GroupedRBM(rbm.W, rbm.a, rbm.b, groups)


def frequency_biases(data: np.ndarray, groups: Groups) -> np.ndarray:
    """Los sesgos con los que una RBM sin pesos reproduce las frecuencias suavizadas de ``data``: (visibles,)."""
    on = data.sum(axis=0, dtype=float)
    binary = groups.n_levels[groups.owner] == 2
    return np.log((on + 1) / (len(data) - binary * on + 1))
