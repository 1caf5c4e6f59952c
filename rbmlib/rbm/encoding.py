"""De una tabla a unidades visibles, y de vuelta a sus unidades y tipos originales."""

import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.rbm.columns import Bins, Column, Levels, Scaled, learn_column
from rbmlib.rbm.groups import Groups
from rbmlib.tables.kinds import as_table, check_usable, column_values, is_number

MAX_VISIBLE_UNITS = 20_000
BINARY = Levels(missing=False, bounds=[0.0, 1.0], levels=[0.0, 1.0])
KINDS = {kind.__name__: kind for kind in (Levels, Bins, Scaled)}


@dataclass
class Encoder:
    """La codificación de cada columna, con su nombre y su tipo (capítulo 7).

    ``names`` es ``None`` si las columnas solo tienen posición; ``frame`` dice si se devuelven DataFrames.
    """

    columns: list[Column]
    dtypes: list[Any]
    names: list[Any] | None
    frame: bool

    @classmethod
    def learn(cls, table: pd.DataFrame, training: np.ndarray, minmax: bool, frame: bool) -> "Encoder":
        """Aprende la codificación de ``table``; los rangos y los tramos salen de las filas ``training``."""
        _check_size(table.shape[1])
        columns: list[Column] = [BINARY] * table.shape[1]
        if not _is_binary(table):
            check_usable(table)
            columns = [learn_column(column_values(x, is_number(x)), training, minmax) for _, x in table.items()]
        encoder = cls(columns, table.dtypes.tolist(), table.columns.tolist() if frame else None, frame)
        _check_size(len(encoder.groups.owner))
        return encoder

    @cached_property
    def groups(self) -> Groups:
        """Los grupos de unidades visibles, en el orden de las columnas."""
        return Groups(n for column in self.columns for n in column.n_levels)

    @cached_property
    def binary(self) -> bool:
        """Si todas las columnas son de ceros y unos, y pasan tal cual."""
        return all(column == BINARY for column in self.columns)

    @cached_property
    def ends(self) -> np.ndarray:
        """Dónde terminan las unidades de cada columna."""
        last_groups = np.cumsum([len(column.n_levels) for column in self.columns]) - 1
        return np.searchsorted(self.groups.owner, last_groups, side="right")

    def named(self, feature_names: Iterable[Any]) -> "Encoder":
        """La misma codificación, con esos nombres de columna."""
        names = pd.Index(list(feature_names)).tolist()
        if len(set(names)) != len(names) or len(names) != len(self.columns):
            raise ValueError(f"feature_names debe tener {len(self.columns)} nombres distintos, uno por columna.")
        if set(names) == set(self.names or ()):
            return self  # son los de fit: otro orden no debe cruzar las columnas
        if set(names) & set(self.names or ()):
            raise ValueError(f"feature_names no coincide con las columnas de fit: {', '.join(self.column_labels())}.")
        return replace(self, names=names)

    def align(self, X: Any) -> pd.DataFrame:
        """Las columnas de X en el orden del modelo: por nombre si ambos los tienen, y si no, por posición."""
        table = as_table(X)
        if self.names is not None and isinstance(X, pd.DataFrame):
            if absent := [name for name in self.names if name not in table.columns]:
                raise ValueError(f"Faltan columnas que se usaron en fit: {', '.join(map(str, absent))}.")
            return table.iloc[:, table.columns.get_indexer(self.names)]
        if table.shape[1] != len(self.columns):
            raise ValueError(f"X tiene {table.shape[1]} columnas, y el modelo espera {len(self.columns)}.")
        return table if self.names is None else table.set_axis(self.names, axis=1)

    def encode(self, table: pd.DataFrame, strict: bool = False) -> np.ndarray:
        """Las unidades de un DataFrame con las columnas de ``fit``, en su orden: forma (filas, visibles).

        Un valor nuevo da un aviso, o un error si ``strict``.
        """
        if self.binary and _is_binary(table):
            return np.ascontiguousarray(table.to_numpy(), dtype=np.float32)
        blocks = []
        for name, column, values in zip(table.columns, self.columns, self._values(table), strict=True):
            units, unseen = column.encode(values)
            blocks.append(units)
            if unseen.any():
                value = values[unseen][0]
                shown = "un faltante" if pd.isna(value) else f"«{value}»"
                problem = f"La columna «{name}» tiene valores que fit no vio, como {shown}"
                if strict:
                    raise ValueError(f"{problem}: el modelo no les asigna probabilidad.")
                warnings.warn(f"{problem}: esas celdas no activan ningún nivel.", stacklevel=3)
        return np.hstack(blocks)

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> Any:
        """Filas con los tipos originales, a partir de unidades muestreadas y de sus probabilidades."""
        parts = zip(self.columns, self._split(units), self._split(probabilities), strict=True)
        return self._assemble([column.draw(v, p, rng) for column, v, p in parts], self.dtypes)

    def estimate(self, probabilities: np.ndarray, index: pd.Index) -> Any:
        """Filas con el valor esperado de cada número y la moda de cada texto."""
        values = [column.estimate(p) for column, p in zip(self.columns, self._split(probabilities), strict=True)]
        dtypes = [float if column.bounds else dtype for column, dtype in zip(self.columns, self.dtypes, strict=True)]
        return self._assemble(values, dtypes, index)

    def targets(self, table: pd.DataFrame) -> np.ndarray:
        """Los números llevados a [0, 1] y los indicadores de los textos, con NaN donde falta la celda."""
        if self.binary and _is_binary(table):
            return self.encode(table)
        return np.hstack([column.target(x) for column, x in zip(self.columns, self._values(table), strict=True)])

    def reconstruction_error(self, targets: np.ndarray, probabilities: np.ndarray) -> float:
        """El error cuadrático medio entre ``targets`` y lo que predicen las probabilidades visibles."""
        if not self.binary:
            parts = zip(self.columns, self._split(probabilities), strict=True)
            probabilities = np.hstack([column.expect(p) for column, p in parts])
        residuals = (targets - probabilities)[~np.isnan(targets)]
        return float(np.mean(residuals**2)) if residuals.size else 0.0

    def baseline_error(self, targets: np.ndarray) -> float:
        """El mismo error si se responde siempre la media de cada columna de ``targets``."""
        known = np.ma.masked_invalid(targets)
        return float(np.ma.filled(np.mean((known - known.mean(axis=0)) ** 2), 0.0))

    def column_labels(self) -> list[str]:
        """El nombre de cada columna, o x1, x2, … si no lo tienen."""
        return [str(name) for name in self.names or (f"x{i + 1}" for i in range(len(self.columns)))]

    def unit_labels(self) -> list[str]:
        """Un rótulo por unidad visible, como «edad ≤ 25»."""
        labels = []
        for name, column in zip(self.column_labels(), self.columns, strict=True):
            levels = [""] if column == BINARY else column.labels() + ["falta"] * column.missing
            labels += [f"{name} {level}".strip() for level in (levels[-1:] if column.n_levels == [2] else levels)]
        return labels

    def to_json(self) -> dict[str, Any]:
        """La codificación como datos simples, para el archivo del modelo."""
        columns = [{"kind": type(column).__name__, **asdict(column)} for column in self.columns]
        dtypes = [_dtype_to_json(dtype) for dtype in self.dtypes]
        return {"columns": columns, "dtypes": dtypes, "names": self.names, "frame": self.frame}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Encoder":
        """La inversa de ``to_json``."""
        columns: list[Column] = [KINDS[column.pop("kind")](**column) for column in data["columns"]]
        dtypes = [pd.CategoricalDtype(**dtype) if isinstance(dtype, dict) else dtype for dtype in data["dtypes"]]
        names = data["names"] and [tuple(name) if isinstance(name, list) else name for name in data["names"]]
        return cls(columns, dtypes, names, data["frame"])

    def _values(self, table: pd.DataFrame) -> list[np.ndarray]:
        pairs = zip(self.columns, table.items(), strict=True)
        return [column_values(values, number=column.bounds is not None) for column, (_, values) in pairs]

    def _split(self, units: np.ndarray) -> list[np.ndarray]:
        return np.split(units, self.ends[:-1], axis=1)

    def _assemble(self, values: list[np.ndarray], dtypes: list[Any], index: pd.Index | None = None) -> Any:
        columns = [pd.Series(x, index).astype(dtype) for x, dtype in zip(values, dtypes, strict=True)]
        table = pd.concat(columns, axis=1)
        return table.set_axis(self.names, axis=1) if self.frame else table.to_numpy(copy=True)


def _dtype_to_json(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
    # pandas no sabe rehacer desde su nombre los tipos de Arrow con parámetros, como los decimales.
    return "object" if isinstance(dtype, pd.ArrowDtype) and not str(dtype).split("[")[0].isalnum() else str(dtype)


def _is_binary(table: pd.DataFrame) -> bool:
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(table.dtypes)):
        return False
    values = table.to_numpy()
    return bool(((values == 0) | (values == 1)).all())


def _check_size(n_units: int) -> None:
    if n_units > MAX_VISIBLE_UNITS:
        raise ValueError(f"La tabla necesita {n_units} unidades visibles; el límite es {MAX_VISIBLE_UNITS}.")
