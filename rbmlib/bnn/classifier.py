"""La red neuronal bayesiana como clasificador de scikit-learn."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from rbmlib.bnn.diagnostics import Diagnostics
from rbmlib.bnn.evidence import annealed_log_evidence
from rbmlib.bnn.inputs import learn_inputs, read_inputs
from rbmlib.bnn.posterior import Network, Posterior
from rbmlib.bnn.sampling import MAX_STORED_BYTES, MOVES, sample_posterior
from rbmlib.bnn.uncertainty import split_entropy
from rbmlib.boltzmann import Estimate
from rbmlib.estimator import storage, validation
from rbmlib.estimator.progress import staged_progress
from rbmlib.markov import Report
from rbmlib.tables.kinds import FEW_VALUES
from rbmlib.tables.schema import Column, Schema

VALUES_AT_ONCE = 2**22
MAX_KEPT_DRAWS = 32_000
MAX_KEPT_BYTES = 150 * 10**6  # para que el modelo quepa siempre en su archivo
MAX_DEVIATIONS = 5  # un píxel casi siempre apagado quedaría, al encenderse, a cientos de desviaciones
MAX_INPUT = 1e15  # el gradiente usa float32, donde el cuadrado de un número mayor está cerca de desbordar


class BayesianNeuralNetwork(ClassifierMixin, BaseEstimator):
    """Una red de una capa oculta que predice promediando sobre la posterior de sus pesos (capítulos 9 a 11).

    Las entradas son números, sin faltantes. Las columnas de un DataFrame se buscan por su nombre.

    Parámetros
    ----------
    n_hidden
        Número de unidades ocultas, todas sigmoides.
    prior_scale
        Desviación típica de la normal a priori de cada peso y cada sesgo.
    standardize
        Si se resta a cada columna su media y se divide por su desviación típica. El resultado se
        recorta a ±5, y una columna constante se ignora.
    move
        ``"hmc"``, ``"stretch"`` o ``"de"``. Los dos últimos solo son fiables hasta unas decenas de pesos.
    n_walkers
        Número de caminantes. Si se omite, 16 con HMC, y el doble de los pesos más 2 con los otros movimientos.
    n_steps
        Pasos de cada caminante, sin contar el calentamiento. Con ``None``, que exige HMC, la corrida se duplica
        hasta converger. Con un número, se dan esos pasos y se avisa si no bastaron.
    random_state
        Semilla: la misma da el mismo resultado.
    verbose
        Si se muestra una barra de progreso.

    Atributos
    ---------
    classes_
        Las clases, en el orden de las columnas de ``predict_proba``.
    network_
        La arquitectura, un objeto ``Network``.
    draws_
        Las muestras de los pesos, que actúan sobre las entradas estandarizadas: (pasos, caminantes, pesos).
        De una corrida de más de 32 000 muestras o 150 MB se conservan pasos equiespaciados.
    diagnostics_
        R̂, tamaño de muestra efectivo, aceptación y divergencias, en un objeto ``Diagnostics``.

    Ejemplos
    --------
    >>> X = np.linspace(-2, 2, 20)[:, None]
    >>> y = np.where(X[:, 0] > 0, "sí", "no")
    >>> network = BayesianNeuralNetwork(2, random_state=0, verbose=False)
    >>> network.fit(X, y).predict([[-1.5], [1.5]]).tolist()
    ['no', 'sí']
    >>> network.diagnostics_.converged
    True
    """

    schema_: Schema
    _scaling: np.ndarray | None
    _posterior: storage.InMemory[Posterior]
    _evidence: dict[int, Estimate]

    def __init__(
        self,
        n_hidden: int = 8,
        prior_scale: float = 1.0,
        *,
        standardize: bool = True,
        move: str = "hmc",
        n_walkers: int | None = None,
        n_steps: int | None = None,
        random_state: int | None = None,
        verbose: bool = True,
    ) -> None:
        self.n_hidden = n_hidden
        self.prior_scale = prior_scale
        self.standardize = standardize
        self.move = move
        self.n_walkers = n_walkers
        self.n_steps = n_steps
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, *, callback: Report | None = None) -> Self:
        """Muestrea la posterior, dados X (filas, columnas) e y (filas,). Si falla, el modelo queda como estaba.

        ``callback(etapa, hechos, total)`` se llama tras cada paso, en lugar de la barra de progreso.
        """
        self._check_settings()
        with validation.fitted_copy(self) as fresh, staged_progress("pasos", self.verbose) as report:
            fresh._fit(X, y, callback or report)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """La distribución predictiva a posteriori: forma (filas, clases)."""
        return np.concatenate([block.mean(axis=0) for block in self._probability_blocks(X)])

    def predict_proba_samples(self, X: ArrayLike) -> np.ndarray:
        """Las probabilidades según cada muestra de los pesos: forma (muestras, filas, clases)."""
        return np.concatenate(list(self._probability_blocks(X, kept=True)), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """La clase más probable de cada fila."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def uncertainty(self, X: ArrayLike) -> pd.DataFrame:
        """Un DataFrame con la entropía de cada fila, en nats: ``total`` = ``aleatoria`` + ``epistemica`` (11.4)."""
        parts = np.concatenate([split_entropy(block) for block in self._probability_blocks(X)])
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(parts, index, ["total", "aleatoria", "epistemica"])

    def log_evidence(self, n_steps: int = 1000) -> Estimate:
        """log p(datos), como ``Estimate``, por recocido en ``n_steps`` pasos (capítulo 13)."""
        validation.check_fitted(self, "draws_")
        validation.check_count("n_steps", n_steps)
        if n_steps not in self._evidence:
            if (posterior := self._posterior.value) is None:
                raise ValueError(
                    "La evidencia necesita las filas de entrenamiento, que no se guardan con save_model ni con "
                    "pickle. Llama a log_evidence antes de guardar, o repite fit."
                )
            rng = validation.make_generator(self.random_state)
            self._evidence[n_steps] = annealed_log_evidence(posterior, rng, n_steps)
        return self._evidence[n_steps]

    def save_model(self, filepath: storage.Source) -> None:
        """Guarda lo necesario para predecir, sin las filas de entrenamiento, en una ruta o un archivo abierto."""
        validation.check_fitted(self, "draws_")
        header = {
            "settings": self.get_params(),
            "network": asdict(self.network_),
            "diagnostics": asdict(self.diagnostics_),
            "classes": self.classes_.tolist(),
            "class_dtype": self.classes_.dtype.str,
            "names": list(getattr(self, "feature_names_in_", [])),
            "schema": self.schema_.to_json(),
            "evidence": list(self._evidence.items()),
        }
        scaling = {} if self._scaling is None else {"scaling": self._scaling}
        storage.save(filepath, "BayesianNeuralNetwork", header, {"draws": self.draws_, **scaling})

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""

        def build(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
            model, network = cls(**header["settings"]), Network(**header["network"])
            model.network_, model.n_features_in_ = network, network.n_inputs
            model.draws_ = arrays["draws"].reshape(*arrays["draws"].shape[:2], network.n_weights)
            model.diagnostics_ = Diagnostics(**header["diagnostics"])
            model.classes_ = np.array(header["classes"], header["class_dtype"]).reshape(network.n_classes)
            if header["names"]:
                model.feature_names_in_ = np.array(header["names"], dtype=object)
            implied = Schema(list(map(Column, header["names"] or range(network.n_inputs))), bool(header["names"]))
            model.schema_ = Schema.from_json(header["schema"]) if "schema" in header else implied
            model._scaling = arrays["scaling"].reshape(2, network.n_inputs) if "scaling" in arrays else None
            model._posterior = storage.InMemory()
            model._evidence = {n: Estimate(*value) for n, value in header["evidence"]}
            return model

        return storage.load(filepath, "BayesianNeuralNetwork", build)

    def _fit(self, X: ArrayLike, y: ArrayLike, report: Report) -> None:
        with validation.spanish_errors():
            if y is not None and pd.isna(np.asarray(y, dtype=object)).any():  # entre textos, NaN pasaría a ser «nan»
                raise ValueError("Input y contains NaN.")
        inputs, labels = learn_inputs(self, X, y.to_numpy() if isinstance(y, pd.Series) else y)
        with validation.spanish_errors():
            self.classes_, codes = np.unique(labels, return_inverse=True)
        _check_classes(self.classes_, len(labels))
        _check_magnitude(inputs)
        self._scaling = _standardization(inputs) if self.standardize else None
        self.network_ = Network(inputs.shape[1], self.n_hidden, len(self.classes_))
        posterior = Posterior(self.network_, self._scale(inputs), codes, float(self.prior_scale))
        self._posterior, self._evidence = storage.InMemory(posterior), {}
        rng = validation.make_generator(self.random_state)
        draws, self.diagnostics_ = sample_posterior(posterior, self.move, self.n_walkers, self.n_steps, rng, report)
        stride = max(draws[..., 0].size / MAX_KEPT_DRAWS, draws.nbytes / MAX_KEPT_BYTES)
        self.draws_ = draws[:: int(np.ceil(stride))].copy()

    def _scale(self, inputs: np.ndarray) -> np.ndarray:
        if self._scaling is None:
            return inputs.copy()
        mean, factor = self._scaling
        return ((inputs - mean) * factor).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)

    def _probability_blocks(self, X: ArrayLike, kept: bool = False) -> Iterator[np.ndarray]:
        """Las probabilidades de unas pocas filas cada vez, para acotar la memoria."""
        validation.check_fitted(self, "draws_")
        inputs = read_inputs(self, X)
        _check_magnitude(inputs)
        network, theta = self.network_, self.draws_.reshape(-1, self.network_.n_weights)
        if kept and 8 * len(theta) * len(inputs) * network.n_classes > MAX_STORED_BYTES:
            raise ValueError("El resultado pasaría de 2 GB. Pide menos filas, o usa predict_proba o uncertainty.")
        size = max(1, VALUES_AT_ONCE // (len(theta) * max(network.n_hidden, network.n_classes)))
        for start in range(0, len(inputs), size):
            yield network.probabilities(theta, self._scale(inputs[start : start + size]))

    def _check_settings(self) -> None:
        validation.check_count("n_hidden", self.n_hidden)
        validation.check_positive("prior_scale", self.prior_scale)
        validation.check_choice("standardize", self.standardize, (True, False))
        validation.check_choice("move", self.move, MOVES)
        if self.n_walkers is not None:
            validation.check_count("n_walkers", self.n_walkers, minimum=2)
        if self.n_steps is not None:
            validation.check_count("n_steps", self.n_steps)


def _standardization(X: np.ndarray) -> np.ndarray:
    """La media de cada columna y el inverso de su desviación típica, o 0 si la columna es constante."""
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    varies = deviation > 1e-12 * np.abs(mean)  # por debajo solo hay error de redondeo
    return np.array([mean, 1 / np.where(varies, deviation, np.inf)])


def _check_classes(classes: np.ndarray, n_rows: int) -> None:
    if len(classes) == 1:
        raise ValueError("y tiene una sola clase, y hacen falta al menos dos. (y has only 1 class)")
    decimals = classes.dtype.kind == "f" and (classes % 1).any()
    if len(classes) > FEW_VALUES and (decimals or len(classes) > n_rows / 2):
        raise ValueError(
            f"y tiene {len(classes)} valores distintos en {n_rows} filas: parecen valores continuos o "
            "identificadores, y no clases. (Unknown label type: continuous)"
        )


def _check_magnitude(X: np.ndarray) -> None:
    if np.abs(X).max() > MAX_INPUT:
        raise ValueError(f"X tiene valores demasiado grandes: el límite es {MAX_INPUT:g}. Cambia de unidades.")
