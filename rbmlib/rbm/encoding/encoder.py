"""De una tabla a unidades visibles, y de vuelta a sus unidades y tipos originales."""

import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.rbm.copula import conditional_normal, draw_ranks, rank_correlation
from rbmlib.rbm.encoding.binned import Bins
from rbmlib.rbm.encoding.bins import MIN_ROWS, N_BINS, rounded_range
from rbmlib.rbm.encoding.columns import Coding, Levels, Scaled
from rbmlib.rbm.groups import Groups
from rbmlib.tables.cells import Cells, as_matrix
from rbmlib.tables.rules import Rule, find_rules
from rbmlib.tables.schema import Column, Schema
from rbmlib.tables.values import is_binary

MAX_VISIBLE_UNITS = 20_000
UNITS_AT_ONCE = 2**21
RANKED_ROWS = 20_000
BINARY = Levels(missing=False, bounds=[0.0, 1.0], levels=[0.0, 1.0])
KINDS: dict[str, type[Coding]] = {kind.__name__: kind for kind in (Levels, Bins, Scaled)}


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
    correlation: np.ndarray | None = field(default=None, compare=False)

    @classmethod
    def learn(cls, table: pd.DataFrame, training: np.ndarray, minmax: bool, frame: bool) -> "Encoder":
        """Aprende la codificación de ``table``; los rangos y los tramos salen de las filas ``training``."""
        _check_size(table.shape[1])
        schema = Schema.of(table, named=frame).usable()
        if is_binary(table):
            return cls(schema, [BINARY] * table.shape[1], frame)
        values = [column.read(cells) for column, (_, cells) in zip(schema.columns, table.items(), strict=True)]
        n_bins = N_BINS if (N_BINS + 1) * len(values) <= MAX_VISIBLE_UNITS else N_BINS // 2
        codings = [learn_coding(*pair, training, minmax, n_bins) for pair in zip(schema.columns, values, strict=True)]
        encoder = cls(schema, codings, frame)
        _check_size(len(encoder.groups.owner))
        if not minmax:
            encoder._relate(as_matrix(values), training)
        return encoder

    def _relate(self, numbers: np.ndarray, training: np.ndarray) -> None:
        """Aprende lo que liga unos números con otros."""
        self.rules = list(find_rules(numbers))
        for i, j in self.rules:
            ties, below = (np.count_nonzero(test(numbers[:, i], numbers[:, j])) for test in (np.equal, np.less))
            if ties < max(MIN_ROWS, below / 50) or not {i, j} & self.binned.keys():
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
        return self.encode_values(self._values(table), strict)[0]

    def ordered_units(self) -> list[np.ndarray]:
        """De cada columna en tramos, las unidades cuyos pesos se suavizan."""
        runs = [self.groups.starts[j] + coding.ordered_codes() for j, coding in self.binned.items()]
        return [units for units in runs if len(units) > 2]

    def tail_log_shares(self, table: pd.DataFrame) -> np.ndarray:
        """Lo que las colas de sus números suman a la log-probabilidad de cada fila."""
        parts = (
            x.tail_log_shares(self.schema.columns[j].read(table.iloc[:, j], x.edges)) for j, x in self.binned.items()
        )
        return sum(parts, np.zeros(len(table)))

    def read(self, table: pd.DataFrame) -> Cells:
        """Las celdas de una tabla con las columnas de ``fit``. Se conocen las que no faltan."""
        return Cells(self._values(table), table.notna().to_numpy())

    def draw(self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> Any:
        """Filas con los tipos originales, a partir de unidades muestreadas y de sus probabilidades."""
        return self.write(self.drawn_values(units, probabilities, rng, Cells.unknown(self.schema, len(units))))

    def drawn_values(
        self, units: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator, cells: Cells
    ) -> list[np.ndarray]:
        """Los valores de cada columna: los conocidos de ``cells`` y, en el resto, un sorteo dentro de cada nivel."""
        blocks = self._split(units)
        placed = {} if self.correlation is None else self._place_in_bins(self.correlation, blocks, cells, rng)
        parts = enumerate(zip(self.codings, blocks, self._split(probabilities), strict=True))
        return cells.over([placed[j] if j in placed else coding.draw(v, p, rng) for j, (coding, v, p) in parts])

    def write(self, values: list[np.ndarray]) -> Any:
        """Los valores de cada columna, como una tabla con los tipos originales."""
        return self._assemble([column.write(x) for column, x in zip(self.schema.columns, values, strict=True)])

    def expected_values(self, probabilities: np.ndarray, cells: Cells | None = None) -> list[np.ndarray]:
        """De cada columna, el valor esperado o la moda. Los números de ``cells`` orientan los que les faltan."""
        blocks = self._split(probabilities)
        values = [coding.estimate(p) for coding, p in zip(self.codings, blocks, strict=True)]
        if cells and self.correlation is not None:
            ranks = np.column_stack([coding.rank_of(cells.values[j]) for j, coding in self.binned.items()])
            means, scales = conditional_normal(self.correlation, ranks)
            for (j, coding), mean, scale in zip(self.binned.items(), means.T, scales.T, strict=True):
                rows = ~cells.known[:, j]
                values[j][rows] = coding.estimate_given(blocks[j][rows], mean[rows], scale[rows])
        return values

    def estimate(self, probabilities: Iterable[np.ndarray], index: pd.Index) -> Any:
        """Filas con el valor esperado de cada número y la moda de cada texto. Las probabilidades llegan por partes."""
        parts = map(self.expected_values, probabilities)
        pairs = zip(self.schema.columns, map(np.concatenate, zip(*parts, strict=True)), strict=True)
        return self._assemble(
            [pd.Series(x, index) if column.numeric else column.write(x, index) for column, x in pairs]
        )

    def targets(self, table: pd.DataFrame) -> np.ndarray:
        """Los números llevados a [0, 1] y los indicadores de los textos, con NaN donde falta la celda."""
        if self.binary and is_binary(table):
            return self.encode(table)
        return np.hstack([coding.target(x) for coding, x in zip(self.codings, self._values(table), strict=True)])

    def residuals(self, targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """``targets`` menos lo que predicen las probabilidades visibles: un vector, sin las celdas que faltan."""
        if self.binary and targets.dtype == np.float32:  # ceros y unos que pasaron tal cual
            return (targets - probabilities).ravel()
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
        return {
            "schema": self.schema.to_json(),
            "columns": [{"kind": type(coding).__name__, **asdict(coding)} for coding in self.codings],
            "frame": self.frame,
            "rules": self.rules,
            "strict_rules": self.strict_rules,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], correlation: np.ndarray | None) -> "Encoder":
        """La inversa de ``to_json``. La correlación, que puede ser grande, viaja aparte."""
        schema = Schema.from_json(data["schema"])
        codings = [
            KINDS[coding.pop("kind")](**coding) for _, coding in zip(schema.columns, data["columns"], strict=True)
        ]
        encoder = cls(schema, codings, data["frame"], data["rules"], data["strict_rules"])
        if correlation is not None:
            encoder.correlation = correlation.reshape(len(encoder.binned), len(encoder.binned))
        return encoder

    def encode_values(
        self, values: list[np.ndarray], strict: bool = False, known: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Las unidades, y qué celdas tienen un valor que ``fit`` vio. Solo se queja de las ``known``."""
        blocks, unseen = zip(*(coding.encode(x) for coding, x in zip(self.codings, values, strict=True)), strict=True)
        new = np.array(unseen) if known is None else unseen & known.T
        for j in np.flatnonzero(new.any(axis=1)):
            value = values[j][new[j]][0]
            shown = "un faltante" if pd.isna(value) else f"«{value}»"
            problem = f"La columna «{self.schema.names[j]}» tiene valores que fit no vio, como {shown}"
            if strict:
                raise ValueError(f"{problem}: el modelo no les asigna probabilidad.")
            warnings.warn(f"{problem}: esas celdas no activan ningún nivel.", stacklevel=4)
        return np.hstack(blocks), ~new.T

    def _place_in_bins(
        self, correlation: np.ndarray, blocks: list[np.ndarray], cells: Cells, rng: np.random.Generator
    ) -> dict[int, np.ndarray]:
        """Los valores de las columnas en tramos, ligados entre sí. Una celda que falta no limita a las demás."""
        codes, (low, high) = {}, np.empty((2, len(correlation), len(cells.known)))
        for i, (j, coding) in enumerate(self.binned.items()):
            codes[j], fixed = coding.shares(blocks[j]).argmax(axis=1), cells.known[:, j] & ~np.isnan(cells.values[j])
            low[i], high[i] = np.take([*coding.ranks[:-1], 0], codes[j]), np.take([*coding.ranks[1:], 1], codes[j])
            if fixed.any():
                low[i, fixed] = high[i, fixed] = coding.rank_of(cells.values[j][fixed])
        places = (draw_ranks(correlation, low, high, rng) - low) / (high - low).clip(1e-12)
        return {j: x.values_at(codes[j], own, rng) for (j, x), own in zip(self.binned.items(), places, strict=True)}

    def _values(self, table: pd.DataFrame) -> list[np.ndarray]:
        parts = zip(self.schema.columns, self.codings, table.items(), strict=True)
        return [column.read(cells, x.edges if isinstance(x, Bins) else ()) for column, x, (_, cells) in parts]

    def _split(self, units: np.ndarray) -> list[np.ndarray]:
        return np.split(units, self.ends[:-1], axis=1)

    def _assemble(self, columns: list[pd.Series]) -> Any:
        table = pd.concat(columns, axis=1)
        return table.set_axis(self.schema.names, axis=1) if self.frame else table.to_numpy(copy=True)


def learn_coding(
    column: Column, values: np.ndarray, training: np.ndarray, minmax: bool, n_bins: int = N_BINS
) -> Coding:
    """La codificación que conviene a ``column``, ajustada solo con los valores de índices ``training``."""
    present = ~pd.isna(values)
    missing, whole = not present.all(), column.grid is not None and column.grid % 1 == 0
    if not column.numeric or not present.any():
        return Levels(missing, [0.0, 1.0] if column.numeric else None, column.levels or [])
    if column.levels == [0, 1]:
        return Scaled(missing, [0.0, 1.0], True) if minmax else Levels(missing, [0.0, 1.0], [0.0, 1.0])
    sample = np.sort(values[training][present[training]] if present[training].any() else values[present])
    extremes = [float(sample[0]), float(sample[-1])]
    if minmax:
        return Scaled(missing, extremes if column.levels else rounded_range(sample), whole)
    if column.levels:
        return Levels(missing, extremes, column.levels)
    return Bins.learn(sample, missing, column.grid, n_bins)


def _check_size(n_units: int) -> None:
    if n_units > MAX_VISIBLE_UNITS:
        raise ValueError(f"La tabla necesita {n_units} unidades visibles; el límite es {MAX_VISIBLE_UNITS}.")
