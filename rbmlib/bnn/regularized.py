"""Regularización bayesiana: el método de MacKay y de Foresee y Hagan, que usa ``brnn`` en R (capítulo 12).

Aquí θ es un solo vector, que guarda de cada unidad oculta su peso de salida, su sesgo y sus pesos de entrada.
"""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array

from rbmlib.estimator import validation

MAX_ROUNDS = 500
TOLERANCE = 1e-4
TINY = 1e-12


def tanh_network(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """f(x) = Σⱼ wⱼ tanh(cⱼ + uⱼᵀx): un valor por fila."""
    units = theta.reshape(-1, X.shape[1] + 2)
    return np.tanh(units[:, 1] + X @ units[:, 2:].T) @ units[:, 0]


def jacobian(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """La derivada de f en cada fila respecto de cada peso: forma (filas, pesos)."""
    units = theta.reshape(-1, X.shape[1] + 2)
    hidden = np.tanh(units[:, 1] + X @ units[:, 2:].T)[..., None]
    slope = units[:, :1] * (1 - hidden**2)
    return np.concatenate([hidden, slope, slope * X[:, None]], axis=2).reshape(len(X), -1)


def nguyen_widrow(n_inputs: int, n_hidden: int, rng: np.random.Generator) -> np.ndarray:
    """Pesos iniciales que reparten por [−1, 1] los tramos donde cada unidad no está saturada."""
    length = 0.7 * n_hidden ** (1 / n_inputs)
    units = rng.uniform(-0.5, 0.5, (n_hidden, n_inputs + 2))
    units[:, 1] *= 2 * length
    units[:, 2:] *= length / np.linalg.norm(units[:, 2:], axis=1, keepdims=True)
    return units.ravel()


def minimize_penalized(theta: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """Minimiza β Σe² + α Σθ² con Levenberg–Marquardt, desde ``theta``."""
    root = np.sqrt(alpha / beta)
    return least_squares(
        lambda t: np.concatenate([tanh_network(t, X) - y, root * t]),
        theta,
        lambda t: np.vstack([jacobian(t, X), root * np.eye(len(t))]),
        method="lm",
        x_scale=1.0,
        max_nfev=100,
    ).x


def effective_parameters(J: np.ndarray, alpha: float, beta: float, probes: np.ndarray | None = None) -> float:
    """γ = P − α tr[(βJᵀJ + αI)⁻¹], con P el número de pesos.

    Con ``probes``, vectores de ±1 de forma (sondas, pesos), la traza se estima como la media de zᵀ(…)⁻¹z.
    """
    _, singular, directions = np.linalg.svd(J, full_matrices=False)
    determined = beta * singular**2 / (beta * singular**2 + alpha)
    return float(determined.sum() if probes is None else np.mean((probes @ directions.T) ** 2 @ determined))


def reestimate(gamma: float, theta: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """α = γ / (2 Σθ²) y β = (N − γ) / (2 Σe²), con N el número de filas."""
    return gamma / (2 * max(theta @ theta, TINY)), (len(errors) - gamma) / (2 * max(errors @ errors, TINY))


def fixed_point(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, probes: np.ndarray | None = None
) -> tuple[np.ndarray, list[tuple[float, float, float]]]:
    """Alterna el ajuste de θ con el de α y β hasta que nada cambia. Devuelve θ y (γ, α, β) de cada ronda."""
    alpha, beta, rounds = 0.01, 1.0, []
    for _ in range(MAX_ROUNDS):
        theta = minimize_penalized(theta, X, y, alpha, beta)
        gamma = float(np.clip(effective_parameters(jacobian(theta, X), alpha, beta, probes), TINY, len(y) - 0.5))
        previous, (alpha, beta) = (alpha, beta), reestimate(gamma, theta, tanh_network(theta, X) - y)
        rounds.append((gamma, alpha, beta))
        if np.allclose((alpha, beta), previous, rtol=TOLERANCE, atol=0) or theta @ theta < TINY:
            return theta, rounds
    warnings.warn(
        f"α y β seguían cambiando tras {MAX_ROUNDS} rondas. Prueba otro random_state u otro n_hidden.",
        ConvergenceWarning,
        stacklevel=3,
    )
    return theta, rounds


class BayesianRegularizedNetwork(RegressorMixin, BaseEstimator):
    """Una red de regresión que elige su propia penalización. Da un vector de pesos, no una posterior.

    Minimiza β Σe² + α Σθ², donde e son los residuos (capítulo 12). Lleva las entradas y la respuesta a [−1, 1], y
    sus atributos se refieren a esa escala. No tiene sesgo de salida. Con muchas unidades y pocas filas puede
    detenerse en un punto fijo que sobreajusta: compara varios tamaños con filas apartadas.

    Parámetros
    ----------
    n_hidden
        Número de unidades tanh.
    trace_probes
        Cuántos vectores al azar estiman la traza de la que sale γ. Con ``None`` se calcula exacta.
    random_state
        Semilla de los pesos iniciales y de esos vectores.

    Atributos
    ---------
    gamma_
        Número efectivo de parámetros.
    alpha_
        El coeficiente de Σθ².
    beta_
        El coeficiente de Σe².
    weights_
        De cada unidad, su peso de salida, su sesgo y sus pesos de entrada, todo en un vector.

    Ejemplos
    --------
    >>> X = np.linspace(0, 6, 50)[:, None]
    >>> y = np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.1, 50)
    >>> network = BayesianRegularizedNetwork(n_hidden=4, random_state=0).fit(X, y)
    >>> network.score(X, y) > 0.95, network.gamma_ < len(network.weights_)
    (True, True)
    """

    def __init__(self, n_hidden: int = 2, *, trace_probes: int | None = None, random_state: int | None = None) -> None:
        self.n_hidden = n_hidden
        self.trace_probes = trace_probes
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Ajusta los pesos, α y β, dados X (filas, columnas) e y (filas,)."""
        validation.check_count("n_hidden", self.n_hidden)
        if self.trace_probes is not None:
            validation.check_count("trace_probes", self.trace_probes)
        with validation.fitted_copy(self) as fresh:
            inputs, target = validation.as_floats(fresh, X, y)
            with validation.spanish_errors():
                target = check_array(target, dtype=float, ensure_2d=False, input_name="y")
            fresh._fit(inputs, target, validation.make_generator(self.random_state))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """La respuesta de la red, en las unidades de ``y``. No es una probabilidad, aunque ``y`` sea 0 o 1."""
        validation.check_fitted(self, "weights_")
        inputs = validation.as_floats(self, X, reset=False)
        center, radius = self._y_range
        return center + radius * tanh_network(self.weights_, _to_unit(inputs, *self._x_range))

    def _fit(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        self._x_range, self._y_range = _range(X), _range(y)
        start = nguyen_widrow(X.shape[1], self.n_hidden, rng)
        # Las mismas sondas en todas las rondas: con otras cada vez no habría punto fijo.
        probes = rng.choice([-1.0, 1.0], (self.trace_probes, len(start))) if self.trace_probes else None
        inputs, target = _to_unit(X, *self._x_range), _to_unit(y, *self._y_range)
        self.weights_, rounds = fixed_point(start, inputs, target, probes)
        self.gamma_, self.alpha_, self.beta_ = map(float, rounds[-1])


def _range(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (values.max(axis=0) + values.min(axis=0)) / 2, np.ptp(values, axis=0) / 2


def _to_unit(values: np.ndarray, center: np.ndarray, radius: np.ndarray) -> np.ndarray:
    return (values - center) / np.where(radius > 0, radius, np.inf)
