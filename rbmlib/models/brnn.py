"""La red con regularización bayesiana como regresor de scikit-learn."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from rbmlib.bnn import regularized
from rbmlib.models import storage, validation
from rbmlib.models.networks import inputs_from_json, inputs_to_json, learn_inputs, read_inputs, read_target
from rbmlib.tables.kinds import FEW_ROWS
from rbmlib.tables.preparation import Preparation

RESULTS = ("gamma_", "alpha_", "beta_", "log_evidence_")


class BayesianRegularizedNetwork(RegressorMixin, validation.TableEstimator):
    """Una red de regresión que elige su propia penalización. Da un vector de pesos, no una posterior.

    Minimiza β Σe² + α Σθ², donde e son los residuos (capítulo 13). Recibe X como ``BayesianNeuralNetwork``. Después
    lleva las entradas y la respuesta, aproximadamente, a [−1, 1]: α, β y los pesos se refieren a esa escala. No tiene
    sesgo de salida.

    Parámetros
    ----------
    n_hidden
        Número de unidades tanh.
    n_starts
        Cuántos arranques prueba. Se queda con el de mayor evidencia.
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
    log_evidence_
        log p(datos) con esos α y β, en las unidades de y. Es la aproximación de Laplace alrededor de una sola moda.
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

    KIND = "BayesianRegularizedNetwork"
    preparation_: Preparation

    def __init__(
        self, n_hidden: int = 2, *, n_starts: int = 9, trace_probes: int | None = None, random_state: int | None = None
    ) -> None:
        self.n_hidden = n_hidden
        self.n_starts = n_starts
        self.trace_probes = trace_probes
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Ajusta los pesos, α y β, dados X (filas, columnas) e y (filas,). Si falla, el modelo queda como estaba."""
        validation.check_count("n_hidden", self.n_hidden)
        validation.check_count("n_starts", self.n_starts)
        if self.trace_probes is not None:
            validation.check_count("trace_probes", self.trace_probes)
        with validation.fitted_copy(self) as fresh:
            inputs, target = learn_inputs(fresh, X, y, compress=True)
            fresh._fit(inputs, read_target(target), validation.make_generator(self.random_state))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """La respuesta de la red, en las unidades de ``y``. No es una probabilidad, aunque ``y`` sea 0 o 1.

        Con ``return_std``, también la desviación típica de una y nueva: suma el ruido y la duda en los pesos.
        """
        rows, means, variances = read_inputs(self, X), [], []
        for example in self.preparation_.examples[: None if rows.unknown.any() else 1]:
            inputs = _to_unit(np.where(rows.unknown, example, rows.inputs), self._x_range)
            means.append(regularized.tanh_network(self.weights_, inputs))
            if return_std:
                variances.append(np.sum((regularized.jacobian(self.weights_, inputs) @ self._root) ** 2, axis=1))
        center, radius = self._y_range
        mean = center + radius * np.mean(means, axis=0)
        if not return_std:
            return mean
        return mean, radius * np.sqrt(1 / (2 * self.beta_) + np.mean(variances, axis=0) + np.var(means, axis=0))

    def save_model(self, filepath: storage.Source) -> None:
        """Guarda el modelo entero, sin las filas de entrenamiento, en una ruta o un archivo abierto."""
        validation.check_fitted(self, "weights_")
        header = {
            "settings": self.get_params(),
            **inputs_to_json(self),
            "results": {name: getattr(self, name) for name in RESULTS},
        }
        arrays = {"weights": self.weights_, "root": self._root, "x_range": self._x_range, "y_range": self._y_range}
        storage.save(filepath, self.KIND, header, arrays)

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""

        def build(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
            model = cls(**header["settings"])
            inputs_from_json(model, header)
            n_inputs = len(model.preparation_.columns)
            for name in RESULTS:
                setattr(model, name, float(header["results"][name]))
            # Cada reshape delata un archivo dañado.
            model.weights_ = arrays["weights"].reshape(-1, n_inputs + 2).ravel()
            model._root = arrays["root"].reshape(len(model.weights_), len(model.weights_))
            model._x_range, model._y_range = arrays["x_range"].reshape(2, n_inputs), arrays["y_range"].reshape(2)
            return model

        return storage.load(filepath, cls.KIND, build)

    def _fit(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        self._x_range, self._y_range = np.column_stack([_range(column) for column in X.T]), _range(y)
        inputs, target = _to_unit(X, self._x_range), _to_unit(y, self._y_range)
        starts = [regularized.nguyen_widrow(X.shape[1], self.n_hidden, rng) for _ in range(self.n_starts)]
        # Las mismas sondas en todas las rondas: con otras cada vez no habría punto fijo.
        probes = rng.choice([-1.0, 1.0], (self.trace_probes, len(starts[0]))) if self.trace_probes else None
        evidence, self.weights_, rounds = regularized.best_fixed_point(starts, inputs, target, probes)
        self.gamma_, self.alpha_, self.beta_ = map(float, rounds[-1])
        self.log_evidence_ = evidence - len(y) * float(np.log(self._y_range[1]))
        self._root = regularized.covariance_root(regularized.jacobian(self.weights_, inputs), self.alpha_, self.beta_)


def _range(values: np.ndarray) -> np.ndarray:
    """El centro y el radio. Un extremo que tienen pocas filas las delataría: se redondea a décimas de desviación."""
    if not np.ptp(values):
        return np.array([values[0], 1.0])
    mean, step = values.mean(), values.std() / 10
    low, high = (
        end if np.sum(values == end) >= FEW_ROWS else mean + step * np.round((end - mean) / step)
        for end in (values.min(), values.max())
    )
    return np.array([high + low, high - low]) / 2


def _to_unit(values: np.ndarray, center_and_radius: np.ndarray) -> np.ndarray:
    return (values - center_and_radius[0]) / center_and_radius[1]
