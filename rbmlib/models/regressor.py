"""La red neuronal bayesiana como regresor de scikit-learn."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from rbmlib.bnn.likelihoods import Gaussian
from rbmlib.bnn.network import Network
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.uncertainty import mixture_quantile
from rbmlib.models import validation
from rbmlib.models.networks import check_rows, read_target, tails
from rbmlib.models.sampled import SampledNetwork
from rbmlib.numerics import log_sum_exp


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

    def __init__(
        self,
        n_hidden: int = 16,
        prior_scale: float | Literal["auto"] = "auto",
        *,
        standardize: bool = True,
        move: str = "hmc",
        n_walkers: int | None = None,
        n_steps: int | None = None,
        random_state: int | None = None,
        verbose: bool = True,
    ) -> None:
        super().__init__(
            n_hidden,
            prior_scale,
            standardize=standardize,
            move=move,
            n_walkers=n_walkers,
            n_steps=n_steps,
            random_state=random_state,
            verbose=verbose,
        )

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """La media predictiva de cada fila. Con ``return_std``, también la desviación típica de una y nueva."""
        mean, variance = np.hstack([(block.mean(axis=0), block.var(axis=0)) for block in self._curves(X)])
        return (mean, np.sqrt(variance + self.noise_**2)) if return_std else mean

    def predict_samples(self, X: ArrayLike) -> np.ndarray:
        """La curva de cada muestra de los pesos, sin el ruido: (muestras, filas). Da la banda de la media."""
        return np.hstack(list(self._curves(X, copies=1)))

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """El intervalo central que contiene una y nueva con probabilidad ``level``: (bajo, alto), los dos (filas,)."""
        probabilities = tails(level)
        low, high = np.hstack([[mixture_quantile(f, self.noise_, p) for p in probabilities] for f in self._curves(X)])
        return low, high

    def log_predictive_density(self, X: ArrayLike, y: ArrayLike) -> np.ndarray:
        """log p(y dados x y los datos de entrenamiento): un valor por fila."""
        target, parts, done = read_target(y), [], 0
        check_rows(len(X), len(target))  # type: ignore[arg-type]
        for f in self._curves(X):
            rows, done = slice(done, done + f.shape[1]), done + f.shape[1]
            parts.append(log_sum_exp(self._log_likelihood(f, target[rows]), axis=0) - np.log(len(f)))
        return np.concatenate(parts)

    def _curves(self, X: ArrayLike, copies: int = 0) -> Iterator[np.ndarray]:
        return (self._center + self._unit * f[..., 0] for f in self._blocks(X, Network.logits, copies))

    def _log_likelihood(self, f: np.ndarray, y: np.ndarray) -> np.ndarray:
        return Gaussian(self.noise_).log_density(f[:, None], y[None])

    def _pose(self, inputs: np.ndarray, y: np.ndarray, categorical: bool) -> Posterior:
        y = read_target(y)
        spread = float(y.std() if np.ptp(y) else 1)
        self._center, self._unit = (float(y.mean()), spread) if self.standardize else (0.0, 1.0)
        network, target = Network(inputs.shape[1], self.n_hidden), (y - self._center) / self._unit
        return Posterior(network, inputs, target, likelihood=Gaussian(spread / self._unit))

    def _pointwise(self, X: ArrayLike, y: ArrayLike) -> tuple:
        f, target = self.predict_samples(X), read_target(y)
        check_rows(f.shape[1], len(target))
        replicas = validation.make_generator(self.random_state).normal(f, self.noise_)
        return target, ("f", f), replicas, self._log_likelihood(f, target)

    def _target_to_json(self) -> dict[str, Any]:
        return {"target": {"center": self._center, "unit": self._unit, "noise": self.noise_}}

    def _target_from_json(self, header: dict[str, Any]) -> None:
        self._center, self._unit, self.noise_ = (float(header["target"][key]) for key in ("center", "unit", "noise"))
