"""Lo que comparten todos los modelos: entrenarse sin perder lo anterior, conocer sus columnas y guardarse."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rbmlib.models import storage
from rbmlib.models.migrations import upgrade
from rbmlib.tables.schema import Schema
from rbmlib.tables.validation import spanish_errors
from rbmlib.tables.values import as_table


class Model(BaseEstimator):
    """Un estimador de scikit-learn que admite texto y faltantes. Sus ajustes son los campos de una ``dataclass``.

    Cada modelo deja sus columnas en ``_schema``. ``_write`` pone en un archivo lo aprendido, y ``_read`` lo saca.
    """

    KIND: ClassVar[str]  # su nombre en el archivo, que una subclase no cambia
    _schema: Schema

    @property
    def schema_(self) -> Schema:
        """Las columnas que espera el modelo, en un ``Schema``."""
        self._check_fitted()
        return self._schema

    def save_model(self, filepath: storage.Source) -> None:
        """Guarda el modelo, sin las filas de entrenamiento, en una ruta o en un archivo binario abierto."""
        self._check_fitted()
        file = storage.Contents({"kind": self.KIND, "settings": self.get_params()}, {})
        self._write(file)
        storage.save(filepath, file)

    @classmethod
    def load_model(cls, filepath: storage.Source) -> Self:
        """El modelo que guardó ``save_model``. Acepta una ruta o un archivo binario abierto."""
        return storage.load(filepath, {cls.KIND: cls._rebuild})

    @classmethod
    def _rebuild(cls, file: storage.Contents) -> Self:
        upgrade(file)
        model = cls(**file.header["settings"])
        model._read(file)
        return model

    def _write(self, file: storage.Contents) -> None:
        file.header["names"] = list(getattr(self, "feature_names_in_", []))

    def _read(self, file: storage.Contents) -> None:
        self.n_features_in_ = len(self._schema.columns)
        if names := file.header["names"]:
            self.feature_names_in_ = np.array(names, dtype=object)

    @contextmanager
    def _fitting(self) -> Iterator[Self]:
        """Da una copia donde entrenar, que solo sustituye al modelo si todo sale bien."""
        fresh = copy(self)
        yield fresh
        self.__dict__ = fresh.__dict__

    def _check_fitted(self) -> None:
        check_is_fitted(self, "_schema", msg="%(name)s aún no está entrenada: llama primero a fit.")

    def _check_columns(self, X: Any, reset: bool = False) -> None:
        """Anota las columnas como pide scikit-learn, o comprueba las que van por posición."""
        if not reset and self.schema_.finds_by_name(X):
            return
        names = getattr(X, "columns", None)
        if names is None or (isinstance(X, pd.DataFrame) and not all(type(name) is str for name in names)):
            X = np.empty((1, as_table(X).shape[1]))  # scikit-learn solo conoce los nombres que son texto
        with spanish_errors():
            validate_data(self, X, skip_check_array=True, reset=reset)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
