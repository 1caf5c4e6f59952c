"""Una RBM cuyas unidades visibles forman grupos softmax, uno por variable categórica (capítulo 7)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rbmlib.numerics import log_sum_exp
from rbmlib.rbm.model import RBM

# Dos unidades ficticias, que van tras las verdaderas.
OFF = -2  # el nivel «apagada» de una variable de dos niveles: su campo es 0
IMPOSSIBLE = -1  # el relleno de un grupo más corto que otros: su campo es −∞


def indicators(codes: np.ndarray, n_levels: int) -> np.ndarray:
    """Las unidades de cada nivel, de (...) a (..., unidades): una sola si hay dos niveles, y si no, una por nivel."""
    return codes[..., None] == (np.array([1]) if n_levels == 2 else np.arange(n_levels))


class Groups:
    """El reparto de las unidades visibles entre variables, dado el número de niveles de cada una.

    Una variable de dos niveles es una unidad de Bernoulli, es decir, un softmax cuyo nivel «apagada» tiene
    campo 0 y no ocupa unidad. Así una sola fórmula sirve para todos los grupos a la vez.

    ``slices`` da el tramo de unidades de cada variable; ``owner``, la variable de cada unidad, y ``binary``, si esta es
    de dos niveles. Para datos binarios se usa ``Groups([2] * visibles)``.
    """

    def __init__(self, n_levels: Iterable[int]) -> None:
        self.n_levels = np.array(list(n_levels))
        sizes = np.where(self.n_levels == 2, 1, self.n_levels)
        self.starts = np.cumsum(sizes) - sizes
        self.slices = [slice(start, start + size) for start, size in zip(self.starts, sizes, strict=True)]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.binary = self.n_levels[self.owner] == 2
        # Los grupos de tamaño parecido se calculan juntos: de hasta 4 niveles, de hasta 24, de hasta 124…
        size_class = np.ceil(np.log(self.n_levels + 1) / np.log(5))
        alike = [np.flatnonzero(size_class == size) for size in np.unique(size_class)]
        self._tables = [(members, self._units_by_level(members)) for members in alike]

    def _units_by_level(self, members: np.ndarray) -> np.ndarray:
        """La unidad de cada nivel de esos grupos: forma (niveles, grupos)."""
        n_levels = self.n_levels[members]
        level = np.arange(n_levels.max())[:, None]
        units = np.where(level < n_levels, self.starts[members] + level, IMPOSSIBLE)
        return np.where((n_levels == 2) & (level == 1), OFF, units)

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
        n_states = padded.shape[1]
        on = np.zeros_like(padded)
        uniform = rng.random((n_states, len(self.starts))).T.astype(padded.dtype).clip(max=1 - 1e-7)
        for members, units in self._tables:
            weights = padded[units]  # (niveles, grupos, estados)
            weights -= weights.max(axis=0)
            cumulative = _accumulate(np.exp(weights, out=weights))
            passed = cumulative <= uniform[members] * cumulative[-1]
            level = passed.sum(axis=0, dtype=np.int16)
            unit = units[level, np.arange(len(members))[:, None]]
            on.ravel()[unit * n_states + np.arange(n_states)] = 1  # on[unidad, estado], pero más rápido
        return on[:OFF].T.reshape(field.shape)


def _by_unit(field: np.ndarray) -> np.ndarray:
    """El campo con una fila por unidad, más las dos ficticias: de (..., unidades) a (unidades + 2, estados)."""
    flat = field.reshape(-1, field.shape[-1]).T
    padded = np.empty((len(flat) + 2, flat.shape[1]), np.result_type(field, np.float32))
    padded[:OFF] = flat
    padded[OFF] = 0
    padded[IMPOSSIBLE] = -np.inf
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
    reference = np.where(groups.binary, len(data) - on, len(data))  # una unidad sola se compara con «apagada»
    return np.log((on + 1) / (reference + 1))
