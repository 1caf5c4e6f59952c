"""La RBM lista para usar: une la codificación, el entrenamiento, las medidas y el archivo."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rbmlib.boltzmann import Estimate
from rbmlib.models import storage, validation
from rbmlib.models.history import History
from rbmlib.models.progress import staged_progress
from rbmlib.models.rbm_migration import from_format_1
from rbmlib.models.recipe import Recipe
from rbmlib.rbm import likelihood
from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.encoding.synthesis import Synthesizer
from rbmlib.rbm.groups import with_groups
from rbmlib.rbm.model import RBM
from rbmlib.rbm.samplers import WeightedChains
from rbmlib.rbm.training import initial_rbm
from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table

QUICK_SUM = 2**20
BRIDGE_CHAINS = 128
WARM_STEPS, GIVEN_STEPS, COLD_STEPS = 25, 200, 1000
METRIC_PERIOD = 10
INACTIVE = 0.1


class ReconstructionError(NamedTuple):
    """El error del modelo, junto al de responder siempre la media de cada columna."""

    model: float
    baseline: float


class RestrictedBoltzmannMachine:
    """Una máquina de Boltzmann restringida para arreglos y tablas (capítulos 3 a 7).

    En todos los métodos, X es un arreglo o un DataFrame de forma (filas, columnas), con números, texto y
    valores faltantes. Las columnas de un DataFrame se buscan por su nombre.

    Parámetros
    ----------
    n_visible
        Número de columnas de X. Si se omite, se deduce. Las unidades, ``model_.n_visible``, pueden ser más.
    n_hidden
        Número de unidades ocultas.
    learning_rate
        La tasa de aprendizaje η. Con ``"adam"`` es la inicial. Si se omite, 0.02 con cadenas con pesos, y 0.01 sin
        ellas.
    n_epochs
        Pasadas completas por los datos. Si se omite, las que suman unas 5000 actualizaciones, entre 10 y 500; sin
        cadenas con pesos, 100.
    batch_size
        Filas de cada minilote, y número de cadenas de PCD. Las cadenas con pesos son al menos 128.
    k_cd
        Pasos de Gibbs por actualización. Si se omite, 3 con cadenas con pesos, y 5 sin ellas.
    random_state
        Semilla: la misma da el mismo resultado.
    persistent
        Si las cadenas siguen donde quedaron (PCD) o vuelven a los datos en cada actualización (CD).
    weighted
        Si las cadenas persistentes llevan pesos y saltan entre modas, para que cada bloque de filas conserve su
        proporción. Si se omite, los llevan con ``"adam"``. ``False`` da PCD sin más.
    optimizer
        ``"sgd"`` suma η veces el gradiente, y nada más. ``"adam"`` usa Adam sobre el gradiente centrado, con
        decaimiento de pesos, pesos suaves entre tramos vecinos y una tasa que baja hasta cero.
    encoding
        ``"auto"`` da a cada columna una unidad binaria o un grupo softmax. ``"minmax"`` lleva los números a
        [0, 1] y los trata como probabilidades: sirve para imágenes en grises, y no para tablas.

    Atributos
    ---------
    model_
        La ``RBM`` entrenada, con ``W``, ``a`` y ``b``.
    encoder_
        La codificación de las columnas, un objeto ``Encoder``.
    history_
        Lo que devolvió ``fit``.
    validation_rows_
        Las posiciones de las filas que ``fit`` apartó para validar. No se guardan en el archivo.

    Ejemplos
    --------
    >>> from rbmlib.datasets import bars_and_stripes
    >>> X = bars_and_stripes(3)
    >>> rbm = RestrictedBoltzmannMachine(
    ...     n_hidden=8, learning_rate=0.1, n_epochs=1000, random_state=0
    ... )
    >>> history = rbm.fit(X, validation_split=0, verbose=False)
    >>> rbm.transform(X).shape, bool(rbm.log_likelihood(X).mean() > -3.5)
    ((14, 8), True)
    """

    model_: RBM
    encoder_: Encoder
    history_: dict[str, list]
    validation_rows_: np.ndarray
    _states: np.ndarray | None  # muestras de p(h), si se entrenó con cadenas con pesos
    _log_z: Estimate | None

    def __init__(
        self,
        n_visible: int | None = None,
        n_hidden: int = 100,
        learning_rate: float | None = None,
        n_epochs: int | None = None,
        batch_size: int = 64,
        k_cd: int | None = None,
        random_state: int | None = None,
        *,
        persistent: bool = True,
        weighted: bool | None = None,
        optimizer: str = "adam",
        encoding: str = "auto",
    ) -> None:
        self.n_visible = n_visible
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.batch_size = batch_size
        self.k_cd = k_cd
        self.random_state = random_state
        self.persistent = persistent
        self.weighted = weighted
        self.optimizer = optimizer
        self.encoding = encoding

    def fit(
        self,
        X: Any,
        validation_split: float = 0.2,
        verbose: bool = True,
        *,
        callback: Callable[[dict[str, list]], None] | None = None,
    ) -> dict[str, list]:
        """Entrena desde cero y devuelve la historia. Si falla, el modelo queda como estaba.

        Aparta al azar la fracción ``validation_split`` de las filas. La historia tiene ``reconstruction_error``
        de cada época, y ``pseudo_log_likelihood`` y ``free_energy`` de las épocas ``metric_epochs``; las claves
        que empiezan por ``val_`` miden las filas apartadas. ``callback`` la recibe al final de cada época.
        """
        self._check_settings(validation_split)
        table, rng = as_table(X), validation.make_generator(self.random_state)
        if self.n_visible not in (None, table.shape[1]):
            raise ValueError(f"n_visible es {self.n_visible}, pero X tiene {table.shape[1]} columnas.")
        n_held = min(int(np.ceil(validation_split * len(table))), len(table) - 1)
        held, training = np.split(rng.permutation(len(table)), [n_held])
        encoder = Encoder.learn(table, training, self.encoding == "minmax", isinstance(X, pd.DataFrame))
        data, recipe = encoder.encode(table)[training], Recipe.of(self, len(training))
        period = METRIC_PERIOD if self.n_epochs else max(METRIC_PERIOD, recipe.n_epochs // 10)
        history = History(encoder, table, training, held, period)
        start = initial_rbm(data, self.n_hidden, rng, encoder.groups)
        initial = start.astype(np.float32)
        sampler = recipe.sampler(initial, data, rng)
        optimizer = (
            recipe.optimizer(data, encoder.groups, encoder.ordered_units()) if self.optimizer == "adam" else None
        )
        with staged_progress("épocas", verbose) as report:
            for epoch, model in enumerate(recipe.epochs(initial, data, sampler, rng, optimizer), start=1):
                history.record(model, epoch, last=epoch == recipe.n_epochs)
                report("Entrenando", epoch, recipe.n_epochs)
                if callback:
                    callback(history.values)
        states = sampler.hidden_samples(model, data, rng).astype(bool) if isinstance(sampler, WeightedChains) else None
        self._adopt(model.astype(float), encoder, start.a, states, dict(history.values))
        self.validation_rows_ = np.sort(held)
        return self.history_

    @property
    def schema_(self) -> Schema:
        """Las columnas que espera el modelo, en un ``Schema``."""
        validation.check_fitted(self, "model_")
        return self.encoder_.schema

    @property
    def rules_(self) -> list[tuple[Any, Any]]:
        """Parejas como ``("monto", "precio")``: la primera no supera a la segunda en ``fit``, ni en lo generado."""
        names = self.schema_.names
        return [(names[i], names[j]) for i, j in self.encoder_.rules]

    def transform(self, X: Any) -> np.ndarray:
        """p(hⱼ = 1 dado v) para cada fila: forma (filas, ocultas)."""
        return np.concatenate([self.model_.hidden_probabilities(v) for v in self._units(self._align(X))])

    def reconstruct(self, X: Any) -> Any:
        """X tras pasar por la capa oculta, sin azar: el valor esperado de cada número y la moda de cada texto."""
        table = self._align(X)
        return self.encoder_.estimate(map(self.model_.reconstruct, self._units(table)), table.index)

    def reconstruction_error(self, X: Any) -> ReconstructionError:
        """Error cuadrático medio, con los números en [0, 1] y los textos como indicadores.

        Devuelve el del modelo, ``model``, y el de responder siempre la media de cada columna, ``baseline``.
        """
        table, encoder, error = self._align(X), self.encoder_, 0.0
        sums: Any = 0  # de cada columna de targets: cuántas celdas hay, su suma y la de sus cuadrados
        for block in encoder.blocks(table):
            targets = encoder.targets(block)
            error += np.sum(encoder.residuals(targets, self.model_.reconstruct(encoder.encode(block))) ** 2)
            sums += np.array([np.nansum(x, axis=0, dtype=float) for x in (~np.isnan(targets), targets, targets**2)])
        counts, totals, squares = sums
        spread, n_cells = np.sum(squares - totals**2 / np.maximum(counts, 1)), max(counts.sum(), 1)
        return ReconstructionError(float(error / n_cells), float(max(spread, 0) / n_cells))

    def sparsity(self, X: Any) -> float:
        """La fracción de las activaciones ocultas que queda por debajo de 0.1."""
        return float(np.mean(self.transform(X) < INACTIVE))

    def generate_samples(
        self,
        n_samples: int = 100,
        n_gibbs: int | None = None,
        random_state: int | None = None,
        *,
        given: Mapping[Any, Any] | None = None,
        where: Callable[[Any], Any] | None = None,
    ) -> Any:
        """Filas sintéticas, con los tipos originales. Cumplen las reglas de ``rules_``.

        ``given={"impago": 1}`` fija esas columnas, y ``where=lambda t: t.plazo <= 36`` se queda con las filas que lo
        cumplen. Cada cadena da ``n_gibbs`` pasos: si se omite, 25 desde las muestras que dejaron las cadenas con
        pesos (200 con ``given``), o 1000 desde unidades independientes. Sin ``random_state`` se usa la semilla del
        modelo.
        """
        synthesizer = self._synthesizer(random_state)
        if n_gibbs is None:
            n_gibbs = COLD_STEPS if self._states is None else WARM_STEPS if given is None else GIVEN_STEPS
        validation.check_count("n_samples", n_samples)
        validation.check_count("n_gibbs", n_gibbs)
        if not isinstance(given, Mapping | pd.Series | None):
            raise ValueError(f"given debe ser un diccionario, como {{'impago': 1}}; se recibió {given!r}.")
        if where is not None and not callable(where):
            raise ValueError("where debe ser una función, como lambda t: t['plazo'] <= 36.")
        return synthesizer.generate(n_samples, n_gibbs, given, where)

    def impute(self, X: Any, n_draws: int | None = None, random_state: int | None = None) -> Any:
        """Una copia de X con las celdas que faltan rellenas, dado el resto de su fila. Las demás no cambian.

        Pone el valor esperado de cada número y la moda de cada texto. Con ``n_draws``, da una lista de tantas
        tablas sorteadas. Sin ``random_state`` se usa la semilla del modelo.
        """
        if n_draws is not None:
            validation.check_count("n_draws", n_draws)
        return self._synthesizer(random_state).impute(X, n_draws)

    def free_energy(self, X: Any) -> np.ndarray:
        """F(v) de cada fila codificada, más el costo de sus colas, en nats. Cuanto más baja, más probable es."""
        return self._free_energy(X, binary=False)

    def log_partition(self) -> Estimate:
        """log Z, como ``Estimate``. Es exacto si una capa tiene hasta 2²⁰ estados; si no, se usa el recocido."""
        validation.check_fitted(self, "model_")
        if self._log_z is not None:
            return self._log_z
        rng = np.random.default_rng(0)  # el mismo modelo da siempre la misma estimación
        if likelihood.n_exact_terms(self.model_) <= QUICK_SUM:
            self._log_z = Estimate(likelihood.log_partition(self.model_), 0.0)
        elif self._states is None:
            self._log_z = likelihood.annealed_log_partition(self.model_, self._base_biases, rng)
        else:
            model = self.model_.astype(np.float32)
            starts = model.sample_visible(rng.permutation(self._states)[:BRIDGE_CHAINS], rng)
            samples = model.gibbs(starts, GIVEN_STEPS, rng)
            self._log_z = likelihood.bridged_log_partition(model, self._base_biases.astype(np.float32), samples, rng)
        return self._log_z

    def log_likelihood(self, X: Any) -> np.ndarray:
        """log p(v) = −F(v) − log Z de cada fila codificada, en nats, con la F de ``free_energy``."""
        return -self._free_energy(X, binary=True) - self.log_partition().value

    def save_model(self, filepath: storage.Source, feature_names: Iterable[str] | None = None) -> None:
        """Guarda el modelo en una ruta o en un archivo binario abierto.

        ``feature_names`` pone nombre a las columnas de uno entrenado con un arreglo.
        """
        validation.check_fitted(self, "model_")
        encoder = self.encoder_ if feature_names is None else self.encoder_.named(feature_names)
        settings = {name: getattr(self, name) for name in inspect.signature(RestrictedBoltzmannMachine).parameters}
        header = {"settings": settings, "encoder": encoder.to_json(), "history": self.history_}
        arrays = {"W": self.model_.W, "a": self.model_.a, "b": self.model_.b, "base_biases": self._base_biases}
        if self._states is not None:
            arrays["states"] = np.packbits(self._states, axis=1)
        if encoder.correlation is not None:
            arrays["correlation"] = encoder.correlation
        storage.save(filepath, "RestrictedBoltzmannMachine", {**header, "arrays": list(arrays)}, arrays)

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""

        def build(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
            header = from_format_1(header) if header["version"] == 1 else header
            arrays = {name: arrays[name] for name in header["arrays"]}  # que no falte ninguno de los opcionales
            machine, encoder = (
                cls(**header["settings"]),
                Encoder.from_json(header["encoder"], arrays.get("correlation")),
            )
            model, states = with_groups(RBM(arrays["W"], arrays["a"], arrays["b"]), encoder.groups), None
            if "states" in arrays:
                states = np.unpackbits(arrays["states"], axis=1, count=model.n_hidden).astype(bool)
            machine._adopt(model, encoder, arrays["base_biases"].reshape(model.n_visible), states, header["history"])
            return machine

        return storage.load(filepath, "RestrictedBoltzmannMachine", build)

    def _adopt(
        self, model: RBM, encoder: Encoder, base_biases: np.ndarray, states: np.ndarray | None, history: dict[str, list]
    ) -> None:
        self.model_, self.encoder_, self.history_, self._base_biases = model, encoder, history, base_biases
        self._states, self._log_z = states, None

    def _synthesizer(self, random_state: int | None) -> Synthesizer:
        validation.check_fitted(self, "model_")
        rng = validation.make_generator(self.random_state if random_state is None else random_state)
        origin, states = self.model_, self._states
        if states is None:
            origin, states = likelihood.annealing_path(origin, self._base_biases)(0), np.zeros((1, origin.n_hidden))
        model = self.model_.astype(np.float32)
        return Synthesizer(model, origin.astype(np.float32), states.astype(np.float32), self.encoder_, rng)

    def _free_energy(self, X: Any, binary: bool) -> np.ndarray:
        table, energies = self._align(X), []
        for v in self._units(table, strict=True):
            if binary and ((v > 0) & (v < 1)).any():
                raise ValueError(
                    "Con encoding='minmax', los valores intermedios no tienen una verosimilitud normalizada. "
                    "Usa encoding='auto'."
                )
            energies.append(self.model_.free_energy(v))
        return np.concatenate(energies) - self.encoder_.tail_log_shares(table)

    def _align(self, X: Any) -> pd.DataFrame:
        return self.schema_.align(X)

    def _units(self, table: pd.DataFrame, strict: bool = False) -> Iterator[np.ndarray]:
        return (self.encoder_.encode(block, strict) for block in self.encoder_.blocks(table))

    def _check_settings(self, validation_split: float) -> None:
        for name in ("n_visible", "n_hidden", "n_epochs", "batch_size", "k_cd"):
            if getattr(self, name) is not None or name in ("n_hidden", "batch_size"):
                validation.check_count(name, getattr(self, name))
        if self.learning_rate is not None:
            validation.check_positive("learning_rate", self.learning_rate)
        validation.check_choice("persistent", self.persistent, (True, False))
        validation.check_choice("weighted", self.weighted, (None, True, False) if self.persistent else (None, False))
        validation.check_choice("optimizer", self.optimizer, ("adam", "sgd"))
        validation.check_choice("encoding", self.encoding, ("auto", "minmax"))
        if not isinstance(validation_split, Real) or not 0 <= validation_split < 1:
            raise ValueError(f"validation_split debe estar en [0, 1); se recibió {validation_split!r}.")
