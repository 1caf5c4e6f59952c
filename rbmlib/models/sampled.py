"""Lo que comparten el clasificador y el regresor: muestrear los pesos, promediar sus predicciones y guardarlos."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rbmlib.bnn.diagnostics import Diagnostics
from rbmlib.bnn.evidence import annealed_log_evidence
from rbmlib.bnn.likelihoods import Gaussian
from rbmlib.bnn.network import Network
from rbmlib.bnn.posterior import Posterior
from rbmlib.bnn.prior import ScaleModel
from rbmlib.bnn.sampling import HMC_WALKERS, MAX_STORED_BYTES, MOVES, plan, sample_posterior
from rbmlib.bnn.warmup import warm_up
from rbmlib.boltzmann import Estimate
from rbmlib.markov import Report
from rbmlib.models import storage, validation
from rbmlib.models.export import for_arviz
from rbmlib.models.migrations import upgraded
from rbmlib.models.networks import inputs_from_json, inputs_to_json, learn_inputs, read_inputs
from rbmlib.models.progress import staged_progress
from rbmlib.tables.preparation import Preparation
from rbmlib.tables.schema import Schema

VALUES_AT_ONCE = 2**20
MAX_KEPT_DRAWS = 32_000
MAX_KEPT_BYTES = 150 * 10**6  # para que el modelo quepa siempre en su archivo
EVIDENCE_CHAINS = 32


class SampledNetwork(validation.TableEstimator):
    """La base de ``BayesianNeuralNetwork`` y de ``BayesianNeuralRegressor``.

    Cada una añade lo que depende de y: ``_pose`` plantea la posterior, ``_pointwise`` da lo que exporta ``to_arviz``,
    y ``_target_to_json`` y ``_target_from_json`` completan el archivo.
    """

    KIND: ClassVar[str]  # el nombre en el archivo, que una subclase no cambia
    preparation_: Preparation
    target_name_: str | None
    _unit = 1.0  # la unidad de y
    _posterior: storage.InMemory[Posterior]
    _evidence: dict[int, Estimate]

    def __init__(
        self,
        n_hidden: int = 8,
        prior_scale: float | Literal["auto"] = "auto",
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
            options = {"standardize": self.standardize, "compress": self.prior_scale == "auto"}
            inputs, target = learn_inputs(fresh, X, y, **options)
            fresh.target_name_ = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else None
            fresh._sample(fresh._pose(inputs, target, getattr(y, "dtype", None) == "category"), callback or report)
        return self

    @property
    def schema_(self) -> Schema:
        """Las columnas que espera el modelo, en un ``Schema``."""
        validation.check_fitted(self, "draws_")
        return self.preparation_.schema

    @property
    def relevance_(self) -> pd.Series:
        """La escala a priori de los pesos de cada columna, de mayor a menor. Una columna constante tiene 0."""
        validation.check_fitted(self, "draws_")
        preparation, first = self.preparation_, self.network_.unpack(self.prior_scale_[None])[0][0, 0]
        scales = first[preparation.first_inputs] * [part.varies for part in preparation.parts]
        return pd.Series(scales, preparation.schema.names, name="relevancia").sort_values(
            ascending=False, kind="stable"
        )

    def unknown_cells(self, X: ArrayLike) -> pd.DataFrame:
        """Qué celdas no cuentan al predecir, por ser nuevas o muy lejanas: un valor lógico por fila y columna."""
        unknown, preparation = read_inputs(self, X).unknown, self.preparation_
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(unknown[:, preparation.first_inputs], index, preparation.schema.names)

    def log_evidence(self, n_steps: int = 1000) -> Estimate:
        """log p(datos) con las escalas de ``prior_scale_``, como ``Estimate``: un recocido de ``n_steps`` pasos."""
        validation.check_fitted(self, "draws_")
        validation.check_count("n_steps", n_steps)
        if n_steps not in self._evidence:
            if (posterior := self._posterior.value) is None:
                raise ValueError(
                    "La evidencia necesita las filas de entrenamiento, que no se guardan con save_model ni con "
                    "pickle. Llama a log_evidence antes de guardar, o repite fit."
                )
            rng = validation.make_generator(self.random_state)
            value, error = annealed_log_evidence(posterior, rng, n_steps, EVIDENCE_CHAINS)
            self._evidence[n_steps] = Estimate(value - len(posterior.y) * float(np.log(self._unit)), error)
        return self._evidence[n_steps]

    def to_arviz(self, X: ArrayLike, y: ArrayLike) -> Any:
        """Lo que lee ArviZ: los pesos y, en esas filas, las predicciones y la log-verosimilitud.

        Para ``loo`` y ``compare``, pasa las filas de entrenamiento. Necesita el extra ``arviz`` de ``rbmlib``.
        """
        observed, (name, predictions), replicas, log_likelihood = self._pointwise(X, y)

        def by_chain(values: np.ndarray) -> np.ndarray:
            return values.reshape(*self.draws_.shape[:2], *values.shape[1:]).swapaxes(0, 1)

        groups = {
            "posterior": {"theta": self.draws_.swapaxes(0, 1), name: by_chain(predictions)},
            "posterior_predictive": {"y": by_chain(replicas)},
            "log_likelihood": {"y": by_chain(log_likelihood)},
            "observed_data": {"y": observed},
        }
        dims = {"theta": ["peso"], "y": ["fila"], name: ["fila", "clase"][: predictions.ndim - 1]}
        return for_arviz(groups, dims, {"clase": self.classes_} if predictions.ndim == 3 else None)

    def save_model(self, filepath: storage.Source) -> None:
        """Guarda lo necesario para predecir, sin las filas de entrenamiento, en una ruta o un archivo abierto."""
        validation.check_fitted(self, "draws_")
        header = {
            "settings": self.get_params(),
            "network": asdict(self.network_),
            "diagnostics": asdict(self.diagnostics_),
            "target_name": self.target_name_,
            **inputs_to_json(self),
            "evidence": list(self._evidence.items()),
            **self._target_to_json(),
        }
        storage.save(filepath, self.KIND, header, {"draws": self.draws_, "prior_scale": self.prior_scale_})

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""

        def build(*contents: Any) -> Any:
            header, arrays = upgraded(*contents)
            model, network = cls(**header["settings"]), Network(**header["network"])
            model.network_ = network
            inputs_from_json(model, header)
            model.preparation_.columns.reshape(network.n_inputs)  # como los demás reshape, delata un archivo dañado
            model.draws_ = arrays["draws"].reshape(*arrays["draws"].shape[:2], network.n_weights)
            model.prior_scale_ = arrays["prior_scale"].reshape(network.n_weights)
            model.diagnostics_ = Diagnostics(**header["diagnostics"])
            model.target_name_ = header.get("target_name")
            model._posterior = storage.InMemory()
            model._evidence = {n: Estimate(*value) for n, value in header["evidence"]}
            model._target_from_json(header)
            return model

        return storage.load(filepath, cls.KIND, build)

    def _sample(self, posterior: Posterior, report: Report) -> None:
        rng, network = validation.make_generator(self.random_state), posterior.network
        n_walkers, _ = plan(posterior, self.move, self.n_walkers, self.n_steps)
        model = ScaleModel(network, self.preparation_.columns) if self.prior_scale == "auto" else None
        scale = model.scales(np.zeros(model.n_factors)) if model else float(self.prior_scale)
        posterior, noisy, warm = replace(posterior, prior_scale=scale), isinstance(posterior.likelihood, Gaussian), None
        if model or noisy:  # lo aprende HMC, aunque después muestree otro movimiento
            warm = warm_up(posterior, n_walkers if self.move == "hmc" else HMC_WALKERS, rng, report, model, noisy)
            posterior = warm.posterior
        draws, self.diagnostics_ = sample_posterior(posterior, self.move, n_walkers, self.n_steps, rng, report, warm)
        stride = max(draws[..., 0].size / MAX_KEPT_DRAWS, draws.nbytes / MAX_KEPT_BYTES)
        self.draws_ = draws[:: int(np.ceil(stride))].copy()
        self.network_, self.prior_scale_ = network, posterior.prior.scale
        self._posterior, self._evidence = storage.InMemory(posterior), {}
        if isinstance(posterior.likelihood, Gaussian):
            self.noise_ = self._unit * posterior.likelihood.noise

    def _blocks(
        self, X: ArrayLike, predict: Callable[[Network, np.ndarray, np.ndarray], np.ndarray], copies: int = 0
    ) -> Iterator[np.ndarray]:
        """Lo que predice cada muestra, (muestras, filas, …), para unas pocas filas cada vez.

        Una celda desconocida toma un valor de entrenamiento distinto en cada tramo de las muestras. ``copies`` dice
        cuántos resultados completos van a guardarse.
        """
        rows, network = read_inputs(self, X), self.network_
        theta, examples = self.draws_.reshape(-1, network.n_weights), self.preparation_.examples
        if 8 * copies * len(theta) * len(rows.inputs) > MAX_STORED_BYTES:
            raise ValueError("El resultado, con todas las muestras, pasaría de 2 GB. Pide menos filas, o un intervalo.")
        size = max(1, VALUES_AT_ONCE // (len(theta) * network.n_outputs))
        stretches = np.array_split(theta, min(len(examples), len(theta)))
        for start in range(0, len(rows.inputs), size):
            inputs, unknown = rows.inputs[start : start + size], rows.unknown[start : start + size]
            pairs = zip(stretches, examples, strict=False)
            yield np.concatenate([predict(network, some, np.where(unknown, row, inputs)) for some, row in pairs])

    def _check_settings(self) -> None:
        validation.check_count("n_hidden", self.n_hidden)
        if not (isinstance(self.prior_scale, str) and self.prior_scale == "auto"):
            validation.check_positive("prior_scale, si no es 'auto',", self.prior_scale)
            if not 1e-15 <= float(self.prior_scale) <= 1e15:  # el gradiente se calcula en float32
                raise ValueError(f"prior_scale debe estar entre 1e-15 y 1e15; se recibió {self.prior_scale}.")
        validation.check_choice("standardize", self.standardize, (True, False))
        validation.check_choice("move", self.move, MOVES)
        if self.n_walkers is not None:
            validation.check_count("n_walkers", self.n_walkers, minimum=2)
        if self.n_steps is not None:
            validation.check_count("n_steps", self.n_steps)
