"""De una tabla a unidades visibles, y de vuelta a sus unidades y tipos originales."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rbmlib.errors import ColumnWarning, DataError
from rbmlib.numerics import blocks
from rbmlib.pooling import FEW_ROWS
from rbmlib.rbm.copula import rank_correlation
from rbmlib.rbm.encoding import placing
from rbmlib.rbm.encoding.binned import Bins
from rbmlib.rbm.encoding.bins import N_BINS, rounded_range
from rbmlib.rbm.encoding.cells import Cells, as_matrix, stacked
from rbmlib.rbm.encoding.columns import Coding, Levels, Scaled
from rbmlib.rbm.groups import Groups
from rbmlib.tables.rules import Rule, find_rules
from rbmlib.tables.schema import Column, Schema
from rbmlib.tables.values import is_binary

MAX_VISIBLE_UNITS = 20_000
UNITS_AT_ONCE = 2**21
RANKED_ROWS = 20_000
BINARY = Levels(missing=False, bounds=[0.0, 1.0], levels=[0.0, 1.0])
KINDS = {"Levels": Levels, "Bins": Bins, "Scaled": Scaled}


@dataclass
class Encoder:
    """La descripción de las columnas y la codificación de cada una (capítulo 7).

    ``frame`` dice si se devuelven DataFrames. ``rules`` son las reglas de orden, como parejas de posiciones, y
    ``strict_rules``, aquellas en que empatar es raro. ``correlation`` liga las columnas que van en tramos.
    """

    schema: Schema
    codings: list[Coding]
    frame: bool
    rules: list[Rule] = field(default_factory=list)
    strict_rules: list[Rule] = field(default_factory=list)
    correlation: np.ndarray | None = None

    @classmethod
    def learn(cls, table: pd.DataFrame, training: np.ndarray, minmax: bool, frame: bool) -> Self:
        """Aprende la codificación de ``table``; los rangos y los tramos salen de las filas ``training``."""
        _check_size(table.shape[1])
        schema = Schema.of(table, named=frame).usable()
        if is_binary(table):
            return cls(schema, [BINARY] * table.shape[1], frame)
        values = schema.values(table)
        n_bins = N_BINS if (N_BINS + 1) * len(values) <= MAX_VISIBLE_UNITS else N_BINS // 2
        codings = [learn_coding(*pair, training, minmax, n_bins) for pair in zip(schema.columns, values, strict=True)]
        encoder = cls(schema, codings, frame)
        _check_size(len(encoder.groups.owner))
        if not minmax:
            encoder._relate(as_matrix(values), training)
        return encoder

    def _relate(self, numbers: np.ndarray, training: np.ndarray) -> None:
        """Aprende lo que liga unos números con otros."""
        self.rules = find_rules(numbers)
        for i, j in self.rules:
            ties = np.sum(numbers[:, i] == numbers[:, j])
            below = np.sum(numbers[:, i] < numbers[:, j])
            if ties < max(FEW_ROWS, below / 50) or not {i, j} & self.binned.keys():
                self.strict_rules.append((i, j))
        if len(self.binned) > 1:
            self.correlation = rank_correlation(numbers[training[:RANKED_ROWS]][:, list(self.binned)])

    @cached_property
    def binned(self) -> dict[int, Bins]:
        """Las columnas que van en tramos, por su posición."""
        return {place: coding for place, coding in enumerate(self.codings) if isinstance(coding, Bins)}

    @cached_property
    def groups(self) -> Groups:
        """Los grupos de unidades visibles, en el orden de las columnas."""
        return Groups(n for coding in self.codings for n in coding.n_levels)

    @cached_property
    def widths(self) -> np.ndarray:
        """Cuántas unidades ocupa cada columna."""
        return np.array([sum(1 if n == 2 else n for n in coding.n_levels) for coding in self.codings])

    def named(self, feature_names: Iterable[Any] | None) -> Self:
        """La misma codificación, con esos nombres de columna, si se dan."""
        return self if feature_names is None else replace(self, schema=self.schema.renamed(feature_names))

    def passes_through(self, table: pd.DataFrame) -> bool:
        """Si la tabla, como la de ``fit``, es de ceros y unos, que ya son las unidades."""
        return self.codings.count(BINARY) == len(self.codings) and is_binary(table)

    def read(self, table: pd.DataFrame) -> list[np.ndarray]:
        """Los valores de cada columna de una tabla que tiene las de ``fit``."""
        return self.schema.values(table, {j: coding.edges for j, coding in self.binned.items()})

    def by_column(self, units: np.ndarray) -> list[tuple[Coding, np.ndarray]]:
        """La codificación de cada columna, con su parte de ``units``."""
        return list(zip(self.codings, np.split(units, self.widths.cumsum()[:-1], axis=1), strict=True))

    def encode(self, table: pd.DataFrame, strict: bool = False) -> np.ndarray:
        """Las unidades de un DataFrame con las columnas de ``fit``: forma (filas, visibles).

        Un valor nuevo da un aviso, o un error si ``strict``.
        """
        table = self.schema.align(table)
        if self.passes_through(table):
            return np.ascontiguousarray(table.to_numpy(), dtype=np.float32)
        return self.encode_cells(Cells(self.read(table), np.ones(table.shape, bool)), strict)[0]

    def encode_cells(self, cells: Cells, strict: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Las unidades, y qué celdas conocidas tienen un valor que ``fit`` vio. Se queja de las demás conocidas."""
        units, usable = [], []
        for name, coding, values, known in zip(
            self.schema.names, self.codings, cells.values, cells.known.T, strict=True
        ):
            own_units, unseen = coding.encode(values)
            units.append(own_units)
            usable.append(known & ~unseen)
            if (known & unseen).any():
                _complain(name, values[known & unseen][0], strict)
        return np.hstack(units), np.column_stack(usable)

    def blocks(self, table: pd.DataFrame) -> list[pd.DataFrame]:
        """Las filas, por partes: mil categorías no deben ocupar mil veces lo que ocupa su columna."""
        size = max(UNITS_AT_ONCE, table.size) // len(self.groups.owner)
        return [table.iloc[rows] for rows in blocks(len(table), size)]

    def encode_blocks(self, table: pd.DataFrame, strict: bool = False) -> Iterator[np.ndarray]:
        """``encode``, por partes."""
        return (self.encode(block, strict) for block in self.blocks(table))

    def ordered_units(self) -> list[np.ndarray]:
        """De cada columna en tramos, las unidades cuyos pesos se suavizan."""
        runs = [self.groups.starts[j] + coding.ordered_codes() for j, coding in self.binned.items()]
        return [units for units in runs if len(units) > 2]

    def tail_log_shares(self, table: pd.DataFrame) -> np.ndarray:
        """Lo que las colas de sus números suman a la log-probabilidad de cada fila."""
        total = np.zeros(len(table))
        for j, coding in self.binned.items():
            total += coding.tail_log_shares(self.schema.columns[j].read(table.iloc[:, j], coding.edges))
        return total

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> Any:
        """Filas con los tipos originales, a partir de unidades muestreadas y de sus probabilidades."""
        return self.write(self.drawn_values(units, probabilities, rng, Cells.unknown(self.schema, len(units))))

    def drawn_values(
        self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator, cells: Cells
    ) -> list[np.ndarray]:
        """Los valores de cada columna: los conocidos de ``cells`` y, en el resto, un sorteo dentro de cada nivel."""
        sampled = [own for _, own in self.by_column(units)]
        values = {} if self.correlation is None else placing.draw(self.binned, self.correlation, sampled, cells, rng)
        for j, (coding, p) in enumerate(self.by_column(probabilities)):
            if j not in values:
                values[j] = coding.draw(sampled[j], p, rng)
        return cells.over([values[j] for j in sorted(values)])

    def expected_values(self, probabilities: np.ndarray, cells: Cells | None = None) -> list[np.ndarray]:
        """De cada columna, el valor esperado o la moda. Los números de ``cells`` orientan los que les faltan."""
        parts = self.by_column(probabilities)
        values = [coding.estimate(p) for coding, p in parts]
        if cells and self.correlation is not None:
            for j, mean, scale in placing.conditionals(self.binned, self.correlation, cells):
                rows = ~cells.known[:, j]
                values[j][rows] = self.binned[j].estimate_given(parts[j][1][rows], mean[rows], scale[rows])
        return values

    def write(self, values: list[np.ndarray]) -> Any:
        """Los valores de cada columna, como una tabla con los tipos originales."""
        return self._assemble([column.write(x) for column, x in zip(self.schema.columns, values, strict=True)])

    def estimate(self, probabilities: Iterable[np.ndarray], index: pd.Index) -> Any:
        """Filas con el valor esperado de cada número y la moda de cada texto. Las probabilidades llegan por partes."""
        values = stacked(map(self.expected_values, probabilities))
        pairs = zip(self.schema.columns, values, strict=True)
        return self._assemble(
            [pd.Series(x, index) if column.numeric else column.write(x, index) for column, x in pairs]
        )

    def _assemble(self, columns: list[pd.Series]) -> Any:
        table = pd.concat(columns, axis=1)
        return table.set_axis(self.schema.names, axis=1) if self.frame else table.to_numpy(copy=True)

    def column_labels(self) -> list[str]:
        """El nombre de cada columna, o x1, x2, … si no lo tienen."""
        return [str(name) if self.schema.named else f"x{i + 1}" for i, name in enumerate(self.schema.names)]

    def unit_labels(self) -> list[str]:
        """Un rótulo por unidad visible, como «edad ≤ 25»."""
        labels = []
        for name, coding, width in zip(self.column_labels(), self.codings, self.widths, strict=True):
            levels = [""] if coding == BINARY else coding.labels()
            if coding.missing:
                levels.append("falta")
            labels += [f"{name} {level}".strip() for level in levels[-width:]]
        return labels

    def to_json(self) -> dict[str, Any]:
        """La codificación como datos simples, para el archivo del modelo."""
        return {
            "schema": self.schema.to_json(),
            "columns": [{"kind": type(coding).__name__, **vars(coding)} for coding in self.codings],
            "frame": self.frame,
            "rules": self.rules,
            "strict_rules": self.strict_rules,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], correlation: np.ndarray | None) -> Self:
        """La inversa de ``to_json``. La correlación, que puede ser grande, viaja aparte."""
        schema = Schema.from_json(data["schema"])
        described = zip(schema.columns, data["columns"], strict=True)
        codings = [KINDS[coding.pop("kind")](**coding) for _, coding in described]
        encoder = cls(schema, codings, data["frame"], data["rules"], data["strict_rules"])
        if correlation is not None:
            encoder.correlation = correlation.reshape(len(encoder.binned), len(encoder.binned))
        return encoder


def learn_coding(
    column: Column, values: np.ndarray, training: np.ndarray, minmax: bool, n_bins: int = N_BINS
) -> Coding:
    """La codificación que conviene a ``column``, ajustada solo con los valores de índices ``training``."""
    present = ~pd.isna(values)
    missing = not present.all()
    if not column.numeric or not present.any():
        return Levels(missing, [0.0, 1.0] if column.numeric else None, column.levels or [])
    sample = np.sort(values[training][present[training]] if present[training].any() else values[present])
    extremes = [0.0, 1.0] if column.levels == [0, 1] else sample[[0, -1]].tolist()
    if minmax:
        whole = column.grid is not None and column.grid % 1 == 0
        return Scaled(missing, extremes if column.levels else rounded_range(sample), whole)
    if column.levels:
        return Levels(missing, extremes, column.levels)
    return Bins.learn(sample, missing, column.grid, n_bins)


def _check_size(n_units: int) -> None:
    if n_units > MAX_VISIBLE_UNITS:
        raise DataError(f"La tabla necesita {n_units} unidades visibles; el límite es {MAX_VISIBLE_UNITS}.")


def _complain(name: Any, value: Any, strict: bool) -> None:
    shown = "un faltante" if pd.isna(value) else f"«{value}»"
    problem = f"La columna «{name}» tiene valores que el entrenamiento no vio, como {shown}"
    if strict:
        raise DataError(f"{problem}: el modelo no les asigna probabilidad.", column=name)
    warnings.warn(ColumnWarning(f"{problem}: esas celdas no se tienen en cuenta.", column=name), stacklevel=5)
