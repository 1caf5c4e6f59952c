"""De una tabla a unidades visibles, y de vuelta a sus unidades y tipos originales."""

import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from rbmlib.errors import ColumnWarning, DataError
from rbmlib.numerics import blocks
from rbmlib.rbm.copula import draw_ranks, rank_correlation
from rbmlib.rbm.encoding.bins import N_BINS, Bins
from rbmlib.rbm.encoding.columns import Levels, Scaled
from rbmlib.rbm.groups import Groups
from rbmlib.tables.pooling import FEW_ROWS, rounded_range
from rbmlib.tables.rules import Link, Order, Rule, find_rules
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

    ``frame`` dice si se devuelven DataFrames. ``rules`` son las reglas de los datos, y ``correlation`` liga las
    columnas que van en tramos. Entre la tabla y las unidades están los ``values``: un arreglo de (filas, columnas),
    con cada texto escrito como la posición de su nivel y NaN donde falta la celda.
    """

    schema: Schema
    codings: list[Any]
    frame: bool
    rules: list[Rule] = field(default_factory=list)
    correlation: np.ndarray | None = None

    @classmethod
    def learn(cls, table: pd.DataFrame, training: np.ndarray, minmax: bool, frame: bool) -> Self:
        """Aprende la codificación de ``table``; las escalas y los tramos salen de las filas ``training``."""
        _check_size(table.shape[1])
        schema = Schema.of(table, named=frame).usable()
        if is_binary(table):
            return cls(schema, [BINARY] * table.shape[1], frame)
        values = cls(schema, [], frame).read(table)
        n_bins = N_BINS if (N_BINS + 1) * table.shape[1] <= MAX_VISIBLE_UNITS else N_BINS // 2
        pairs = zip(schema.columns, values.T, strict=True)
        encoder = cls(schema, [learn_coding(*pair, training, minmax, n_bins) for pair in pairs], frame)
        _check_size(encoder.widths.sum())
        ordered = np.array([column.numeric and not minmax for column in schema.columns])
        encoder.rules = find_rules(values, ordered, [isinstance(coding, Levels) for coding in encoder.codings])
        if 1 < len(encoder.binned) < len(training) / 2:  # con menos filas, la matriz sería casi singular
            encoder.correlation = rank_correlation(values[training[:RANKED_ROWS]][:, list(encoder.binned)], FEW_ROWS)
        return encoder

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

    def read(self, table: pd.DataFrame) -> np.ndarray:
        """Los ``values`` de una tabla que tiene las columnas de ``fit``."""
        edges = {j: coding.edges for j, coding in self.binned.items()}
        return np.array(list(map(Column.to_numbers, self.schema.columns, self.schema.values(table, edges)))).T

    def by_column(self, units: np.ndarray) -> list[np.ndarray]:
        """La parte de ``units`` que toca a cada columna."""
        return np.split(units, self.widths.cumsum()[:-1], axis=1)

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Las unidades de un DataFrame con las columnas de ``fit``: forma (filas, visibles). Un valor nuevo avisa."""
        table = self.schema.align(table)
        _, v, unseen = self.encode_cells(table)
        complain(table, unseen)
        return v

    def encode_cells(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Los ``values``, las unidades y qué celdas tienen un valor que ``fit`` no vio.

        Si la tabla, como la de ``fit``, es de ceros y unos, los ``values`` y las unidades son el mismo arreglo.
        """
        if self.codings.count(BINARY) == len(self.codings) and is_binary(table):
            v = np.ascontiguousarray(table, dtype=np.float32)
            return v, v, np.zeros(table.shape, bool)
        values = self.read(table)
        units, unseen = zip(*(coding.encode(x) for coding, x in zip(self.codings, values.T, strict=True)), strict=True)
        return values, np.hstack(units), np.column_stack(unseen)

    def blocks(self, table: pd.DataFrame) -> list[pd.DataFrame]:
        """Las filas, por partes: mil categorías no deben ocupar mil veces lo que ocupa su columna."""
        size = max(UNITS_AT_ONCE, table.size) // self.widths.sum()
        return [table.iloc[rows] for rows in blocks(len(table), size)]

    def ordered_units(self) -> list[np.ndarray]:
        """De cada columna en tramos, las unidades cuyos pesos se suavizan."""
        runs = [self.groups.starts[j] + coding.ordered_codes() for j, coding in self.binned.items()]
        return [units for units in runs if len(units) > 2]

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> Any:
        """Filas con los tipos originales, a partir de unidades muestreadas y de sus probabilidades."""
        nothing = np.full((len(units), len(self.codings)), np.nan)
        return self.write(self.draw_values(units, probabilities, nothing, rng))

    def draw_values(
        self, units: np.ndarray, probabilities: np.ndarray, known: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Un valor dentro de cada nivel, sin mirar las reglas. Los números de ``known`` orientan a los demás."""
        sampled = self.by_column(units)
        codes = {j: coding.shares(sampled[j]).argmax(axis=1) for j, coding in self.binned.items()}
        places = self._places(codes, known, rng)
        values = []
        for j, p in enumerate(self.by_column(probabilities)):
            coding = self.codings[j]
            if j in codes:
                values.append(coding.values_at(codes[j], places[j] if places else rng.random(len(p)), rng))
            else:
                values.append(coding.draw(sampled[j], p))
        return np.column_stack(values)

    def _places(self, codes: dict, known: np.ndarray, rng: np.random.Generator) -> dict:
        """La cópula, si la hay: el lugar de cada número dentro de su tramo, entre 0 y 1, ligado al resto de su fila."""
        if self.correlation is None:
            return {}
        # Tras los tramos va el nivel de los faltantes, que no limita a las demás columnas.
        limits = [np.array([*pairwise(coding.ranks), (0, 1)])[codes[j]].T for j, coding in self.binned.items()]
        ranks = self.ranks(known)
        low, high = np.where(np.isnan(ranks), np.stack(limits, axis=1), ranks)
        places = (draw_ranks(self.correlation, low, high, rng) - low) / (high - low).clip(1e-12)
        return dict(zip(codes, places, strict=True))

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """El rango, entre 0 y 1, de los números que van en tramos: forma (esas columnas, filas)."""
        return np.array([coding.rank_of(values[:, j]) for j, coding in self.binned.items()])

    def estimate(self, probabilities: np.ndarray) -> np.ndarray:
        """Los ``values`` con el valor esperado de cada número y la moda de cada texto."""
        pairs = zip(self.codings, self.by_column(probabilities), strict=True)
        return np.column_stack([coding.estimate(p) for coding, p in pairs])

    def write(self, values: np.ndarray, index: pd.Index | None = None, decimals: bool = False) -> Any:
        """Los ``values`` como una tabla con los tipos originales o, si ``decimals``, con los números como decimales."""
        columns = []
        for column, x in zip(self.schema.columns, values.T, strict=True):
            kept = decimals and column.numeric
            columns.append(pd.Series(x, index) if kept else column.write(column.from_numbers(x), index))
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
            "columns": [{"kind": type(coding).__name__, **asdict(coding)} for coding in self.codings],
            "frame": self.frame,
            "rules": self.rules,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], correlation: np.ndarray | None) -> Self:
        """La inversa de ``to_json``. La correlación, que puede ser grande, viaja aparte."""
        schema = Schema.from_json(data["schema"])
        described = zip(schema.columns, data["columns"], strict=True)
        codings = [KINDS[coding.pop("kind")](**coding) for _, coding in described]
        rules = [Link(*rule) if len(rule) > 2 else Order(*rule) for rule in data["rules"]]
        encoder = cls(schema, codings, data["frame"], rules)
        if correlation is not None:
            encoder.correlation = correlation.reshape(len(encoder.binned), len(encoder.binned))
        return encoder


def learn_coding(
    column: Column, values: np.ndarray, training: np.ndarray, minmax: bool, n_bins: int = N_BINS
) -> Levels | Bins | Scaled:
    """La codificación que conviene a ``column``, ajustada solo con los valores de índices ``training``."""
    present = ~np.isnan(values)
    missing = not present.all()
    if not column.numeric or not present.any():
        return Levels(missing, [0.0, 1.0] if column.numeric else None, column.levels or [])
    sample = np.sort(values[training][present[training]] if present[training].any() else values[present])
    bounds = [column.levels[0], column.levels[-1]] if column.levels else rounded_range(sample)
    span = rounded_range(values[present])
    if minmax:
        return Scaled(missing, bounds, whole=not (sample % 1).any(), span=span)
    if column.levels:
        return Levels(missing, bounds, column.levels)
    return replace(Bins.learn(sample, missing, column.grid, n_bins), span=span)


def complain(table: pd.DataFrame, unseen: np.ndarray, strict: bool = False) -> None:
    """Un aviso, o un error si ``strict``, por cada columna con alguna celda marcada en ``unseen``."""
    for j in np.flatnonzero(unseen.any(axis=0)):
        name = table.columns[j]
        value = table.iat[unseen[:, j].argmax(), j]
        shown = "un faltante" if pd.isna(value) else f"«{value}»"
        problem = f"La columna «{name}» tiene valores que el entrenamiento no vio, como {shown}"
        if strict:
            raise DataError(f"{problem}: el modelo no les asigna probabilidad.", column=name)
        warnings.warn(ColumnWarning(f"{problem}: esas celdas no se tienen en cuenta.", column=name), stacklevel=5)


def _check_size(n_units: int) -> None:
    if n_units > MAX_VISIBLE_UNITS:
        raise DataError(f"La tabla necesita {n_units} unidades visibles; el límite es {MAX_VISIBLE_UNITS}.")
