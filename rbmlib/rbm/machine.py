"""La RBM lista para usar: une la codificación, el entrenamiento, las medidas y el archivo."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rbmlib.boltzmann import Estimate
from rbmlib.estimator import storage, validation
from rbmlib.estimator.progress import staged_progress
from rbmlib.rbm import likelihood
from rbmlib.rbm.columns import Scaled
from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.groups import with_groups
from rbmlib.rbm.history import History
from rbmlib.rbm.model import RBM
from rbmlib.rbm.training import initial_rbm, train
from rbmlib.tables.values import as_table

QUICK_SUM = 2**20
CHAINS_AT_ONCE = 1000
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
        La tasa de aprendizaje η. Con ``"adam"`` es la inicial.
    n_epochs
        Pasadas completas por los datos.
    batch_size
        Filas de cada minilote, y número de cadenas persistentes.
    k_cd
        Pasos de Gibbs por actualización.
    random_state
        Semilla: la misma da el mismo resultado.
    persistent
        Si las cadenas siguen donde quedaron (PCD) o vuelven a los datos en cada actualización (CD).
    optimizer
        ``"sgd"`` suma η veces el gradiente, y nada más. ``"adam"`` usa Adam sobre el gradiente centrado, con
        decaimiento de pesos y una tasa que baja hasta cero.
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
    _log_z: Estimate | None

    def __init__(
        self,
        n_visible: int | None = None,
        n_hidden: int = 100,
        learning_rate: float = 0.01,
        n_epochs: int = 100,
        batch_size: int = 64,
        k_cd: int = 5,
        random_state: int | None = None,
        *,
        persistent: bool = True,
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
        data, history = encoder.encode(table)[training], History(encoder, table, training, held)
        start = initial_rbm(data, self.n_hidden, rng, encoder.groups)
        epochs = train(
            start.astype(np.float32),
            data,
            rng,
            learning_rate=float(self.learning_rate),
            n_epochs=self.n_epochs,
            batch_size=self.batch_size,
            k=self.k_cd,
            persistent=self.persistent,
            tuned=self.optimizer == "adam",
        )
        with staged_progress("épocas", verbose) as report:
            for epoch, model in enumerate(epochs, start=1):
                history.record(model, epoch, last=epoch == self.n_epochs)
                report("Entrenando", epoch, self.n_epochs)
                if callback:
                    callback(history.values)
        self._adopt(model.astype(float), encoder, start.a, dict(history.values))
        return self.history_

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

    def generate_samples(self, n_samples: int = 100, n_gibbs: int = 1000, random_state: int | None = None) -> Any:
        """Filas sintéticas, con los tipos originales. Cada una es el final de su propia cadena de Gibbs.

        Sin ``random_state`` se usa la semilla del modelo.
        """
        validation.check_fitted(self, "model_")
        validation.check_count("n_samples", n_samples)
        validation.check_count("n_gibbs", n_gibbs)
        rng = validation.make_generator(self.random_state if random_state is None else random_state)
        model = self.model_.astype(np.float32)
        independent = likelihood.annealing_path(self.model_, self._base_biases)(0).astype(np.float32)
        # Cada etapa avanza por bloques, y entre una y otra solo se guarda un byte por unidad.
        off = np.zeros((n_samples, model.n_hidden), np.uint8)
        blocks = np.split(off, range(CHAINS_AT_ONCE, n_samples, CHAINS_AT_ONCE))
        starts = [independent.sample_visible(h, rng).astype(np.uint8) for h in blocks]
        blocks = [model.sample_hidden(model.gibbs(v, n_gibbs - 1, rng), rng) for v in starts]
        units = np.vstack([model.sample_visible(h, rng).astype(np.uint8) for h in blocks])
        grey = any(isinstance(coding, Scaled) for coding in self.encoder_.codings)  # solo ellas usan probabilidades
        return self.encoder_.draw(units, model.visible_probabilities(np.vstack(blocks)) if grey else units, rng)

    def free_energy(self, X: Any) -> np.ndarray:
        """F(v) de cada fila codificada, en nats. Cuanto más baja, más probable es la fila."""
        return np.concatenate([self.model_.free_energy(v) for v in self._units(self._align(X), strict=True)])

    def log_partition(self) -> Estimate:
        """log Z, como ``Estimate``. Es exacto si una capa tiene hasta 2²⁰ estados; si no, se usa el recocido."""
        validation.check_fitted(self, "model_")
        if self._log_z is None:
            if likelihood.n_exact_terms(self.model_) <= QUICK_SUM:
                self._log_z = Estimate(likelihood.log_partition(self.model_), 0.0)
            else:
                rng = np.random.default_rng(0)  # el mismo modelo da siempre la misma estimación
                self._log_z = likelihood.annealed_log_partition(self.model_, self._base_biases, rng)
        return self._log_z

    def log_likelihood(self, X: Any) -> np.ndarray:
        """log p(v) = −F(v) − log Z de cada fila codificada, en nats."""
        energies = []
        for v in self._units(self._align(X), strict=True):
            if not np.isin(v, (0, 1)).all():
                raise ValueError(
                    "Con encoding='minmax', los valores intermedios no tienen una verosimilitud normalizada. "
                    "Usa encoding='auto'."
                )
            energies.append(self.model_.free_energy(v))
        return -np.concatenate(energies) - self.log_partition().value

    def save_model(self, filepath: storage.Source, feature_names: Iterable[str] | None = None) -> None:
        """Guarda el modelo en una ruta o en un archivo binario abierto.

        ``feature_names`` pone nombre a las columnas de uno entrenado con un arreglo.
        """
        validation.check_fitted(self, "model_")
        encoder = self.encoder_ if feature_names is None else self.encoder_.named(feature_names)
        settings = {name: getattr(self, name) for name in inspect.signature(RestrictedBoltzmannMachine).parameters}
        header = {"settings": settings, "encoder": encoder.to_json(), "history": self.history_}
        arrays = {"W": self.model_.W, "a": self.model_.a, "b": self.model_.b, "base_biases": self._base_biases}
        storage.save(filepath, "RestrictedBoltzmannMachine", header, arrays)

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""

        def build(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
            machine, encoder = cls(**header["settings"]), Encoder.from_json(header["encoder"])
            model = with_groups(RBM(arrays["W"], arrays["a"], arrays["b"]), encoder.groups)
            machine._adopt(model, encoder, arrays["base_biases"].reshape(model.n_visible), header["history"])
            return machine

        return storage.load(filepath, "RestrictedBoltzmannMachine", build)

    def _adopt(self, model: RBM, encoder: Encoder, base_biases: np.ndarray, history: dict[str, list]) -> None:
        self.model_, self.encoder_, self.history_, self._base_biases = model, encoder, history, base_biases
        self._log_z = None

    def _align(self, X: Any) -> pd.DataFrame:
        validation.check_fitted(self, "model_")
        return self.encoder_.schema.align(X)

    def _units(self, table: pd.DataFrame, strict: bool = False) -> Iterator[np.ndarray]:
        return (self.encoder_.encode(block, strict) for block in self.encoder_.blocks(table))

    def _check_settings(self, validation_split: float) -> None:
        for name in ("n_hidden", "n_epochs", "batch_size", "k_cd"):
            validation.check_count(name, getattr(self, name))
        if self.n_visible is not None:
            validation.check_count("n_visible", self.n_visible)
        validation.check_positive("learning_rate", self.learning_rate)
        validation.check_choice("persistent", self.persistent, (True, False))
        validation.check_choice("optimizer", self.optimizer, ("adam", "sgd"))
        validation.check_choice("encoding", self.encoding, ("auto", "minmax"))
        if not isinstance(validation_split, Real) or not 0 <= validation_split < 1:
            raise ValueError(f"validation_split debe estar en [0, 1); se recibió {validation_split!r}.")
