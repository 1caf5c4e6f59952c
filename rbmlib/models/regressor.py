"""La red neuronal bayesiana como regresor de scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from rbmlib.arguments import make_generator
from rbmlib.bnn.likelihoods import Gaussian
from rbmlib.bnn.network import Network
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.uncertainty import mixture_quantile
from rbmlib.models.networks import read_target
from rbmlib.models.sampled import SampledNetwork, check_rows, tails
from rbmlib.models.storage import Contents
from rbmlib.numerics import log_sum_exp


@dataclass(eq=False, repr=False)
class BayesianNeuralRegressor(RegressorMixin, SampledNetwork):
    """Una red de regresión con bandas: y es la salida de la red más un ruido normal, que se aprende (capítulo 12).

    Tiene los ajustes de ``BayesianNeuralNetwork``, y recibe X igual. ``standardize`` estandariza también y. Todo lo
    que devuelve está en las unidades de y.

    Atributos
    ---------
    noise_
        La desviación típica del ruido, la misma en todas las filas.
    target_name_, network_, draws_, prior_scale_, diagnostics_
        Como en ``BayesianNeuralNetwork``.

    Ejemplos
    --------
    >>> X = np.linspace(0, 6, 50)[:, None]
    >>> y = np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.1, 50)
    >>> network = BayesianNeuralRegressor(4, random_state=0, verbose=False).fit(X, y)
    >>> low, high = network.predict_interval([[np.pi / 2]])
    >>> round(network.noise_, 1), bool(0.7 < low[0] < 1 < high[0] < 1.3)
    (0.1, True)
    """

    KIND = "BayesianNeuralRegressor"

    n_hidden: int = 16

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """La media predictiva de cada fila. Con ``return_std``, también la desviación típica de una y nueva."""
        mean, variance = np.hstack([(block.mean(axis=0), block.var(axis=0)) for block in self._curves(X)])
        return (mean, np.sqrt(variance + self.noise_**2)) if return_std else mean

    def predict_samples(self, X: ArrayLike) -> np.ndarray:
        """La curva de cada muestra de los pesos, sin el ruido: (muestras, filas). Da la banda de la media."""
        return np.hstack(list(self._curves(X, keep_all=True)))

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """El intervalo central que contiene una y nueva con probabilidad ``level``: (bajo, alto), los dos (filas,)."""
        probabilities = tails(level)
        low, high = np.hstack([[mixture_quantile(f, self.noise_, p) for p in probabilities] for f in self._curves(X)])
        return low, high

    def log_predictive_density(self, X: ArrayLike, y: ArrayLike) -> np.ndarray:
        """log p(y dados x y los datos de entrenamiento): un valor por fila."""
        pending = read_target(y)
        check_rows(len(X), len(pending))  # type: ignore[arg-type]
        parts = []
        for f in self._curves(X):
            target, pending = np.split(pending, [f.shape[1]])
            parts.append(log_sum_exp(self._log_likelihood(f, target), axis=0) - np.log(len(f)))
        return np.concatenate(parts)

    def _curves(self, X: ArrayLike, keep_all: bool = False) -> Iterator[np.ndarray]:
        return (self._center + self._unit * f[..., 0] for f in self._blocks(X, Network.logits, keep_all))

    def _log_likelihood(self, f: np.ndarray, y: np.ndarray) -> np.ndarray:
        return Gaussian(self.noise_).log_density(f[:, None], y[None])

    def _pose(self, inputs: np.ndarray, y: np.ndarray, categorical: bool) -> Posterior:
        y = read_target(y)
        spread = float(y.std() if np.ptp(y) else 1)
        self._center, self._unit = (float(y.mean()), spread) if self.standardize else (0.0, 1.0)
        network = Network(inputs.shape[1], self.n_hidden)
        target = (y - self._center) / self._unit
        return Posterior(network, inputs, target, likelihood=Gaussian(spread / self._unit))

    def _pointwise(self, X: ArrayLike, y: ArrayLike) -> tuple:
        f = self.predict_samples(X)
        target = read_target(y)
        check_rows(f.shape[1], len(target))
        replicas = make_generator(self.random_state).normal(f, self.noise_)
        return target, ("f", f), replicas, self._log_likelihood(f, target)

    def _write(self, file: Contents) -> None:
        super()._write(file)
        file.header["target"] = {"center": self._center, "unit": self._unit, "noise": self.noise_}

    def _read(self, file: Contents) -> None:
        super()._read(file)
        target = file.header["target"]
        self._center, self._unit, self.noise_ = (float(target[key]) for key in ("center", "unit", "noise"))
