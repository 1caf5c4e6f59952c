"""La RBM lista para usar: une la codificación, el entrenamiento, las medidas y el archivo."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.arguments import check_count, make_generator
from rbmlib.boltzmann import Estimate
from rbmlib.models.history import History
from rbmlib.models.progress import staged_progress
from rbmlib.models.recipe import Recipe, tuned_optimizer
from rbmlib.models.storage import Contents, Source
from rbmlib.rbm import likelihood
from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.encoding.cells import fill_missing
from rbmlib.rbm.encoding.reconstruction import ReconstructionError, reconstruction_error
from rbmlib.rbm.encoding.synthesis import Synthesizer
from rbmlib.rbm.groups import with_groups
from rbmlib.rbm.model import RBM
from rbmlib.rbm.samplers import WeightedChains
from rbmlib.rbm.training import initial_rbm, train
from rbmlib.tables.rules import Order
from rbmlib.tables.values import as_table, has_names

QUICK_SUM = 2**20
BRIDGE_CHAINS = 128
WARM_STEPS, GIVEN_STEPS, COLD_STEPS = 25, 200, 1000
METRIC_PERIOD = 10
INACTIVE = 0.1


@dataclass(eq=False, repr=False)
class _Width:
    """El primer ajuste de la máquina: una ``dataclass`` recoge los campos de sus bases de derecha a izquierda."""

    n_visible: int | None = None


@dataclass(eq=False, repr=False)
class RestrictedBoltzmannMachine(Recipe, _Width):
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

    KIND = "RestrictedBoltzmannMachine"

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
        self._check_settings()
        check_count("n_visible", self.n_visible, optional=True)
        if not isinstance(validation_split, Real) or not 0 <= validation_split < 1:
            raise ValueError(f"validation_split debe estar en [0, 1); se recibió {validation_split!r}.")
        table = as_table(X)
        if self.n_visible not in (None, table.shape[1]):
            raise ValueError(f"n_visible es {self.n_visible}, pero X tiene {table.shape[1]} columnas.")
        rng = make_generator(self.random_state)
        n_held = min(ceil(validation_split * len(table)), len(table) - 1)
        held, training = np.split(rng.permutation(len(table)), [n_held])
        encoder = Encoder.learn(table, training, self.encoding == "minmax", has_names(X))
        data = encoder.encode(table)[training]

        n_batches = ceil(len(data) / self.batch_size)
        start = initial_rbm(data, self.n_hidden, rng, encoder.groups)
        model = start.astype(np.float32)
        sampler, rate, n_epochs = self._plan(model, data, n_batches, rng)
        optimizer = tuned_optimizer(data, encoder, n_epochs * n_batches) if self.optimizer == "adam" else None
        epochs = train(
            model,
            data,
            sampler,
            rng,
            learning_rate=float(rate),
            n_epochs=n_epochs,
            batch_size=self.batch_size,
            optimizer=optimizer,
        )

        period = METRIC_PERIOD if self.n_epochs else max(METRIC_PERIOD, n_epochs // 10)
        history = History(encoder, table, training, held)
        with staged_progress("épocas", verbose) as report:
            for epoch, model in enumerate(epochs, start=1):
                history.record(model, epoch, full=epoch == n_epochs or epoch % period == 0)
                report("Entrenando", epoch, n_epochs)
                if callback:
                    callback(history.values)
        states = sampler.hidden_samples(model, data, rng).astype(bool) if isinstance(sampler, WeightedChains) else None
        self._adopt(model.astype(float), encoder, start.a, states, dict(history.values))
        self.validation_rows_ = np.sort(held)
        return self.history_

    @property
    def rules_(self) -> list[tuple[Any, Any]]:
        """Parejas como ``("monto", "precio")``: la primera no supera a la segunda en ``fit``, ni en lo generado."""
        names = self.schema_.names
        return [(names[rule.first], names[rule.second]) for rule in self.encoder_.rules if isinstance(rule, Order)]

    def transform(self, X: Any) -> np.ndarray:
        """p(hⱼ = 1 dado v) para cada fila: forma (filas, ocultas)."""
        table = self.schema_.align(X)
        units = map(self.encoder_.encode, self.encoder_.blocks(table))
        return np.vstack([self.model_.hidden_probabilities(v) for v in units])

    def reconstruct(self, X: Any) -> Any:
        """X tras pasar por la capa oculta, sin azar: el valor esperado de cada número y la moda de cada texto."""
        table = self.schema_.align(X)
        units = map(self.encoder_.encode, self.encoder_.blocks(table))
        values = np.vstack([self.encoder_.estimate(self.model_.reconstruct(v)) for v in units])
        return self.encoder_.write(values, table.index, decimals=True)

    def reconstruction_error(self, X: Any) -> ReconstructionError:
        """Error cuadrático medio, con los números en [0, 1] y los textos como indicadores.

        Devuelve el del modelo, ``model``, y el de responder siempre la media de cada columna, ``baseline``.
        """
        table = self.schema_.align(X)
        return reconstruction_error(self.model_, self.encoder_, table)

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
        """Filas sintéticas, con los tipos originales. Cumplen las reglas de los datos, como las de ``rules_``.

        ``given={"impago": 1}`` fija esas columnas, dentro de lo que vio ``fit``, y ``where=lambda t: t.plazo <= 36`` se
        queda con las filas que lo cumplen. Cada cadena da ``n_gibbs`` pasos: si se omite, 25 desde las muestras que
        dejaron las cadenas con pesos (200 con ``given``), o 1000 desde unidades independientes. Sin ``random_state``
        se usa la semilla del modelo.
        """
        synthesizer = self._synthesizer(random_state)
        if n_gibbs is None:
            n_gibbs = COLD_STEPS if self._states is None else WARM_STEPS if given is None else GIVEN_STEPS
        check_count("n_samples", n_samples)
        check_count("n_gibbs", n_gibbs)
        if not isinstance(given, Mapping | pd.Series | None):
            raise ValueError(f"given debe ser un diccionario, como {{'impago': 1}}; se recibió {given!r}.")
        if where is not None and not callable(where):
            raise ValueError("where debe ser una función, como lambda t: t['plazo'] <= 36.")
        return synthesizer.generate(n_samples, n_gibbs, given, where)

    def impute(self, X: Any, n_draws: int | None = None, random_state: int | None = None) -> Any:
        """Una copia de X con las celdas que faltan rellenas, dado el resto de su fila. Las demás no cambian.

        Pone la moda de un texto y, en un número, el valor admisible más cercano al esperado. Con ``n_draws``, da una
        lista de tantas tablas sorteadas. Sin ``random_state`` se usa la semilla del modelo.
        """
        check_count("n_draws", n_draws, optional=True)
        table = self.schema_.align(X)
        synthesizer = self._synthesizer(random_state)
        if n_draws is None:
            return fill_missing(X, self.schema_, synthesizer.impute(table, drawn=False))
        return [fill_missing(X, self.schema_, synthesizer.impute(table, drawn=True)) for _ in range(n_draws)]

    def free_energy(self, X: Any) -> np.ndarray:
        """F(v) de cada fila codificada, más el costo de sus colas, en nats. Cuanto más baja, más probable es.

        Es infinita en una fila con un nivel que ``fit`` no vio, a la que el modelo no asigna probabilidad.
        """
        return self._free_energy(X, binary=False)

    def log_partition(self) -> Estimate:
        """log Z, como ``Estimate``. Es exacto si una capa tiene hasta 2²⁰ estados; si no, se usa el recocido."""
        self._check_fitted()
        self._log_z: Estimate | None = self._log_z or self._estimate_log_z()
        return self._log_z

    def _estimate_log_z(self) -> Estimate:
        if likelihood.n_exact_terms(self.model_) <= QUICK_SUM:
            return Estimate(likelihood.log_partition(self.model_), 0.0)
        rng = np.random.default_rng(0)  # el mismo modelo da siempre la misma estimación
        if self._states is None:
            return likelihood.annealed_log_partition(self.model_, self._base_biases, rng)
        model = self.model_.astype(np.float32)
        starts = model.sample_visible(rng.permutation(self._states)[:BRIDGE_CHAINS], rng)
        samples = model.gibbs(starts, GIVEN_STEPS, rng)
        return likelihood.bridged_log_partition(model, self._base_biases.astype(np.float32), samples, rng)

    def log_likelihood(self, X: Any) -> np.ndarray:
        """log p(v) = −F(v) − log Z de cada fila codificada, en nats, con la F de ``free_energy``. Puede ser −∞."""
        return -self._free_energy(X, binary=True) - self.log_partition().value

    def save_model(self, filepath: Source, feature_names: Iterable[str] | None = None) -> None:
        """Guarda el modelo en una ruta o en un archivo binario abierto.

        ``feature_names`` pone nombre a las columnas de uno entrenado con un arreglo.
        """
        self._check_fitted()
        named = copy(self)
        named.encoder_ = self.encoder_.named(feature_names)
        Recipe.save_model(named, filepath)

    def _write(self, file: Contents) -> None:
        header, arrays = file
        arrays.update(W=self.model_.W, a=self.model_.a, b=self.model_.b, base_biases=self._base_biases)
        if self._states is not None:
            arrays["states"] = np.packbits(self._states, axis=1)
        if self.encoder_.correlation is not None:
            arrays["correlation"] = self.encoder_.correlation
        header.update(encoder=self.encoder_.to_json(), history=self.history_, arrays=list(arrays))

    def _read(self, file: Contents) -> None:
        arrays = {name: file.arrays[name] for name in file.header["arrays"]}  # que no falte ninguno de los opcionales
        encoder = Encoder.from_json(file.header["encoder"], arrays.get("correlation"))
        model = with_groups(RBM(arrays["W"], arrays["a"], arrays["b"]), encoder.groups)
        states = None
        if "states" in arrays:
            states = np.unpackbits(arrays["states"], axis=1, count=model.n_hidden).astype(bool)
        self._adopt(model, encoder, arrays["base_biases"].reshape(model.n_visible), states, file.header["history"])

    def _adopt(
        self, model: RBM, encoder: Encoder, base_biases: np.ndarray, states: np.ndarray | None, history: dict[str, list]
    ) -> None:
        self.model_ = model
        self.encoder_ = encoder
        self.history_ = history
        self._schema = encoder.schema
        self._base_biases = base_biases
        self._states = states  # muestras de p(h), si se entrenó con cadenas con pesos
        self._log_z = None

    def _synthesizer(self, random_state: int | None) -> Synthesizer:
        self._check_fitted()
        rng = make_generator(self.random_state if random_state is None else random_state)
        model = self.model_.astype(np.float32)
        if self._states is not None:
            return Synthesizer(model, model, self._states.astype(np.float32), self.encoder_, rng)
        independent = likelihood.annealing_path(self.model_, self._base_biases)(0).astype(np.float32)
        return Synthesizer(model, independent, np.zeros((1, model.n_hidden), np.float32), self.encoder_, rng)

    def _free_energy(self, X: Any, binary: bool) -> np.ndarray:
        table = self.schema_.align(X)
        energies = []
        for rows in self.encoder_.blocks(table):
            values, v, unseen = self.encoder_.encode_cells(rows)
            impossible = unseen.any(axis=1)
            if binary and ((v > 0) & (v < 1))[~impossible].any():
                raise ValueError(
                    "Con encoding='minmax', los valores intermedios no tienen una verosimilitud normalizada. "
                    "Usa encoding='auto'."
                )
            tails = sum(coding.tail_log_shares(values[:, j]) for j, coding in self.encoder_.binned.items())
            energies.append(np.where(impossible, np.inf, self.model_.free_energy(v) - tails))
        return np.concatenate(energies)
