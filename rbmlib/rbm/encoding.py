"""De una tabla a unidades visibles, y de vuelta a sus unidades y tipos originales."""

import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.rbm.columns import Bins, Coding, Levels, Scaled, learn_coding
from rbmlib.rbm.groups import Groups
from rbmlib.tables.schema import Schema
from rbmlib.tables.values import is_binary

MAX_VISIBLE_UNITS = 20_000
UNITS_AT_ONCE = 2**21
BINARY = Levels(missing=False, bounds=[0.0, 1.0], levels=[0.0, 1.0])
KINDS = {kind.__name__: kind for kind in (Levels, Bins, Scaled)}


@dataclass
class Encoder:
    """La descripción de las columnas y la codificación de cada una (capítulo 7).

    ``frame`` dice si se devuelven DataFrames.
    """

    schema: Schema
    codings: list[Coding]
    frame: bool

    @classmethod
    def learn(cls, table: pd.DataFrame, training: np.ndarray, minmax: bool, frame: bool) -> "Encoder":
        """Aprende la codificación de ``table``; los rangos y los tramos salen de las filas ``training``."""
        _check_size(table.shape[1])
        schema = Schema.of(table, named=frame).usable()
        codings: list[Coding] = [BINARY] * table.shape[1]
        if not is_binary(table):
            pairs = zip(schema.columns, table.items(), strict=True)
            codings = [learn_coding(column, column.read(cells), training, minmax) for column, (_, cells) in pairs]
        encoder = cls(schema, codings, frame)
        _check_size(len(encoder.groups.owner))
        return encoder

    @cached_property
    def groups(self) -> Groups:
        """Los grupos de unidades visibles, en el orden de las columnas."""
        return Groups(n for coding in self.codings for n in coding.n_levels)

    @cached_property
    def binary(self) -> bool:
        """Si todas las columnas son de ceros y unos, y pasan tal cual."""
        return all(coding == BINARY for coding in self.codings)

    @cached_property
    def ends(self) -> np.ndarray:
        """Dónde terminan las unidades de cada columna."""
        last_groups = np.cumsum([len(coding.n_levels) for coding in self.codings]) - 1
        return np.searchsorted(self.groups.owner, last_groups, side="right")

    def named(self, feature_names: Iterable[Any]) -> "Encoder":
        """La misma codificación, con esos nombres de columna."""
        return replace(self, schema=self.schema.renamed(feature_names))

    def blocks(self, table: pd.DataFrame) -> list[pd.DataFrame]:
        """Las filas, por partes: mil categorías no deben ocupar mil veces lo que ocupa su columna."""
        size = max(max(UNITS_AT_ONCE, table.size) // len(self.groups.owner), 1)
        return [table] if len(table) <= size else [table.iloc[i : i + size] for i in range(0, len(table), size)]

    def encode(self, table: pd.DataFrame, strict: bool = False) -> np.ndarray:
        """Las unidades de un DataFrame con las columnas de ``fit``: forma (filas, visibles).

        Un valor nuevo da un aviso, o un error si ``strict``.
        """
        table = self.schema.align(table)
        if self.binary and is_binary(table):
            return np.ascontiguousarray(table.to_numpy(), dtype=np.float32)
        blocks = []
        for name, coding, values in zip(table.columns, self.codings, self._values(table), strict=True):
            units, unseen = coding.encode(values)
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
        parts = zip(self.schema.columns, self.codings, self._split(units), self._split(probabilities), strict=True)
        return self._assemble([column.write(coding.draw(v, p, rng)) for column, coding, v, p in parts])

    def estimate(self, probabilities: Iterable[np.ndarray], index: pd.Index) -> Any:
        """Filas con el valor esperado de cada número y la moda de cada texto. Las probabilidades llegan por partes."""
        estimates: list[list[np.ndarray]] = [[] for _ in self.codings]
        for block in probabilities:
            for found, coding, p in zip(estimates, self.codings, self._split(block), strict=True):
                found.append(coding.estimate(p))
        pairs = zip(self.schema.columns, map(np.concatenate, estimates), strict=True)
        columns = [pd.Series(x, index) if column.numeric else column.write(x, index) for column, x in pairs]
        return self._assemble(columns)

    def targets(self, table: pd.DataFrame) -> np.ndarray:
        """Los números llevados a [0, 1] y los indicadores de los textos, con NaN donde falta la celda."""
        if self.binary and is_binary(table):
            return self.encode(table)
        return np.hstack([coding.target(x) for coding, x in zip(self.codings, self._values(table), strict=True)])

    def residuals(self, targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """``targets`` menos lo que predicen las probabilidades visibles: un vector, sin las celdas que faltan."""
        if not self.binary:
            parts = zip(self.codings, self._split(probabilities), strict=True)
            probabilities = np.hstack([coding.expect(p) for coding, p in parts])
        return (targets - probabilities)[~np.isnan(targets)]

    def column_labels(self) -> list[str]:
        """El nombre de cada columna, o x1, x2, … si no lo tienen."""
        return [str(name) if self.schema.named else f"x{i + 1}" for i, name in enumerate(self.schema.names)]

    def unit_labels(self) -> list[str]:
        """Un rótulo por unidad visible, como «edad ≤ 25»."""
        labels = []
        for name, coding in zip(self.column_labels(), self.codings, strict=True):
            levels = [""] if coding == BINARY else coding.labels() + ["falta"] * coding.missing
            labels += [f"{name} {level}".strip() for level in (levels[-1:] if coding.n_levels == [2] else levels)]
        return labels

    def to_json(self) -> dict[str, Any]:
        """La codificación como datos simples, para el archivo del modelo."""
        schema = self.schema.to_json()
        return {
            "schema": schema,
            "columns": [{"kind": type(coding).__name__, **asdict(coding)} for coding in self.codings],
            "dtypes": [column["dtype"] for column in schema["columns"]],
            "names": [column["name"] for column in schema["columns"]] if self.schema.named else None,
            "frame": self.frame,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Encoder":
        """La inversa de ``to_json``."""
        schema = Schema.from_json(data.get("schema") or _implied_schema(data))
        pairs = zip(schema.columns, data["columns"], strict=True)
        return cls(schema, [KINDS[coding.pop("kind")](**coding) for _, coding in pairs], data["frame"])

    def _values(self, table: pd.DataFrame) -> list[np.ndarray]:
        parts = zip(self.schema.columns, self.codings, table.items(), strict=True)
        return [column.read(cells, x.edges if isinstance(x, Bins) else ()) for column, x, (_, cells) in parts]

    def _split(self, units: np.ndarray) -> list[np.ndarray]:
        return np.split(units, self.ends[:-1], axis=1)

    def _assemble(self, columns: list[pd.Series]) -> Any:
        table = pd.concat(columns, axis=1)
        return table.set_axis(self.schema.names, axis=1) if self.frame else table.to_numpy(copy=True)


def _implied_schema(data: dict[str, Any]) -> dict[str, Any]:
    """La descripción de las columnas de un archivo que no trae ``schema``."""
    names = data["names"] or range(len(data["columns"]))
    columns = [
        {
            "name": name,
            "kind": "number" if coding["bounds"] else "text",
            "dtype": dtype,
            "levels": coding.get("levels"),
            "grid": 1.0 if coding.get("whole") else None,
        }
        for name, dtype, coding in zip(names, data["dtypes"], data["columns"], strict=True)
    ]
    return {"columns": columns, "named": data["names"] is not None}


def _check_size(n_units: int) -> None:
    if n_units > MAX_VISIBLE_UNITS:
        raise ValueError(f"La tabla necesita {n_units} unidades visibles; el límite es {MAX_VISIBLE_UNITS}.")
