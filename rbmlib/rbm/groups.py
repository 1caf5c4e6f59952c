"""Una RBM cuyas unidades visibles forman grupos softmax, uno por variable categórica (capítulo 7)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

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
        self._position = np.arange(sizes.sum()) - self.starts[self.owner]
        self._off_field = np.where(self.n_levels == 2, 0, -np.inf).astype(np.float32)

    def log_normalizers(self, field: np.ndarray) -> np.ndarray:
        """log Σ exp(campo) dentro de cada grupo: de (..., unidades) a (..., grupos)."""
        top = np.maximum(np.maximum.reduceat(field, self.starts, axis=-1), self._off_field)
        total = np.add.reduceat(np.exp(field - top[..., self.owner]), self.starts, axis=-1)
        return top + np.log(total + np.exp(self._off_field - top))

    def probabilities(self, field: np.ndarray) -> np.ndarray:
        """El softmax del campo dentro de cada grupo."""
        return np.exp(field - self.log_normalizers(field)[..., self.owner])

    def sample(self, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Enciende en cada grupo la primera unidad cuya probabilidad acumulada supera un número uniforme."""
        cumulative = np.cumsum(probabilities, axis=-1, dtype=float)
        before = cumulative[..., self.starts] - probabilities[..., self.starts]
        threshold = before + rng.random(before.shape)
        passed = np.add.reduceat(cumulative <= threshold[..., self.owner], self.starts, axis=-1, dtype=int)
        chosen = np.minimum(passed, self.n_levels - 1)  # por redondeo, un grupo puede sumar algo menos de 1
        return (self._position == chosen[..., self.owner]).astype(probabilities.dtype)


@dataclass(frozen=True, eq=False)
class GroupedRBM(RBM):
    """La energía es la de siempre; cambian los estados visibles permitidos y, con ellos, p(v dado h)."""

    groups: Groups

    @property
    def n_levels(self) -> np.ndarray:
        """Cuántos valores puede tomar cada variable visible."""
        return self.groups.n_levels

    def hidden_free_energy(self, h: np.ndarray) -> np.ndarray:
        """−log Σᵥ exp(−E(v, h)), con la suma sobre los estados permitidos."""
        return -(h @ self.b) - self.groups.log_normalizers(self.a + h @ self.W.T).sum(axis=-1)

    def visible_probabilities(self, h: np.ndarray) -> np.ndarray:
        """p(vᵢ = 1 dado h): el softmax de a + Wh dentro del grupo de i."""
        return self.groups.probabilities(self.a + h @ self.W.T)

    def sample_visible(self, h: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Una muestra de v dado h, con un nivel por variable."""
        return self.groups.sample(self.visible_probabilities(h), rng)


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
