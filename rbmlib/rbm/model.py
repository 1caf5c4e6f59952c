"""La RBM sin más: energía, condicionales y un paso de Gibbs (capítulo 3)."""

from dataclasses import dataclass, replace

import numpy as np

from rbmlib.numerics import sigmoid, softplus


def bernoulli(probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Un 1 con cada probabilidad dada, y un 0 en caso contrario."""
    dtype = probabilities.dtype
    return (rng.random(probabilities.shape, dtype=dtype) < probabilities).astype(dtype)


@dataclass(frozen=True, eq=False)
class RBM:
    """Los parámetros de una RBM y las fórmulas que solo dependen de ellos (capítulo 3).

    ``W`` tiene forma (visibles, ocultas); ``a``, (visibles,); ``b``, (ocultas,). Los métodos reciben un
    estado o muchos, con las unidades en el último eje.

    >>> rbm = RBM(W=np.array([[2.0], [-1.0]]), a=np.zeros(2), b=np.zeros(1))
    >>> rbm.hidden_probabilities(np.array([1.0, 1.0])).round(3)
    array([0.731])
    """

    W: np.ndarray
    a: np.ndarray
    b: np.ndarray

    def __post_init__(self) -> None:
        if self.W.ndim != 2 or self.a.shape + self.b.shape != self.W.shape:
            raise ValueError(
                "W, a y b deben tener formas (visibles, ocultas), (visibles,) y (ocultas,); "
                f"tienen {self.W.shape}, {self.a.shape} y {self.b.shape}."
            )

    @property
    def n_visible(self) -> int:
        """Número de unidades visibles."""
        return len(self.a)

    @property
    def n_hidden(self) -> int:
        """Número de unidades ocultas."""
        return len(self.b)

    @property
    def n_levels(self) -> np.ndarray:
        """Cuántos valores puede tomar cada variable visible, que aquí son dos."""
        self._check_binary()
        return np.full(self.n_visible, 2)

    def astype(self, dtype: type) -> "RBM":
        """La misma RBM con otro tipo de coma flotante."""
        return replace(self, W=self.W.astype(dtype), a=self.a.astype(dtype), b=self.b.astype(dtype))

    def energy(self, v: np.ndarray, h: np.ndarray) -> np.ndarray:
        """E(v, h) = −aᵀv − bᵀh − vᵀWh."""
        return -(v @ self.a) - h @ self.b - ((v @ self.W) * h).sum(axis=-1)

    def free_energy(self, v: np.ndarray) -> np.ndarray:
        """F(v) = −log Σₕ exp(−E(v, h)) = −aᵀv − Σⱼ softplus(bⱼ + (Wᵀv)ⱼ)."""
        return -(v @ self.a) - softplus(self.b + v @ self.W).sum(axis=-1)

    def hidden_free_energy(self, h: np.ndarray) -> np.ndarray:
        """−log Σᵥ exp(−E(v, h)): la energía libre con los papeles de las capas cambiados."""
        self._check_binary()
        return -(h @ self.b) - softplus(self.a + h @ self.W.T).sum(axis=-1)

    def hidden_probabilities(self, v: np.ndarray) -> np.ndarray:
        """p(hⱼ = 1 dado v) = σ(bⱼ + (Wᵀv)ⱼ)."""
        return sigmoid(self.b + v @ self.W)

    def visible_probabilities(self, h: np.ndarray) -> np.ndarray:
        """p(vᵢ = 1 dado h) = σ(aᵢ + (Wh)ᵢ)."""
        return sigmoid(self.a + h @ self.W.T)

    def visible_log_likelihoods(self, v: np.ndarray, h: np.ndarray) -> np.ndarray:
        """log p(v dado h) para cada fila de v con cada fila de h: forma (filas de v, filas de h)."""
        return v @ (self.a + h @ self.W.T).T + h @ self.b + self.hidden_free_energy(h)

    def sample_hidden(self, v: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Una muestra de h dado v."""
        return bernoulli(self.hidden_probabilities(v), rng)

    def sample_visible(self, h: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Una muestra de v dado h."""
        return bernoulli(self.visible_probabilities(h), rng)

    def gibbs_step(self, v: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Un paso de Gibbs por bloques: v → h → v."""
        return self.sample_visible(self.sample_hidden(v, rng), rng)

    def gibbs(self, v: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
        """El estado de cada cadena después de k pasos de Gibbs."""
        for _ in range(k):
            v = self.gibbs_step(v, rng)
        return v

    def reconstruct(self, v: np.ndarray) -> np.ndarray:
        """La ida y vuelta v → h → v con probabilidades en vez de muestras."""
        return self.visible_probabilities(self.hidden_probabilities(v))

    def _check_binary(self) -> None:
        """Una subclase con otras unidades visibles no puede heredar las fórmulas que suman sobre ceros y unos."""
        if any(
            getattr(type(self), name) is not vars(RBM)[name] for name in ("energy", "free_energy", "sample_visible")
        ):
            raise NotImplementedError(
                "Esta subclase cambia las unidades visibles, y el cálculo las supone binarias. Define también "
                "hidden_free_energy y n_levels, que es np.inf para una variable continua."
            )
