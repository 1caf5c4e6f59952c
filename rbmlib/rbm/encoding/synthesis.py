"""De las cadenas de Gibbs a una tabla: filas nuevas, con condiciones o sin ellas, y celdas que faltaban."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.errors import DataError
from rbmlib.numerics import blocks
from rbmlib.rbm.conditioning import Condition, choose_starts, clamped_gibbs, sweep
from rbmlib.rbm.encoding.cells import Cells, as_matrix, fill_missing, stacked
from rbmlib.rbm.encoding.columns import Scaled
from rbmlib.rbm.encoding.encoder import Encoder
from rbmlib.rbm.model import RBM
from rbmlib.tables.rules import breaks, enforce

CHAINS_AT_ONCE = 1000
REDRAWS = 20  # intentos de una fila que rompe una regla, antes de corregirla
STEPS_BETWEEN_ROWS = 10
MIN_TRIALS, RAREST = 20_000, 5000  # where se rinde si, tras esos intentos, pasa menos de una fila de cada tantas
FILLING_STEPS, FILLING_SWEEPS = 50, 4
FILLING_CHAINS = 8192  # se reparten entre las filas, con un mínimo y un máximo para cada una


@dataclass(frozen=True, eq=False)
class Synthesizer:
    """Muestrea ``rbm`` y decodifica. Las cadenas parten de p(v dado h) en ``origin``, con h entre los ``states``."""

    rbm: RBM
    origin: RBM
    states: np.ndarray
    encoder: Encoder
    rng: np.random.Generator

    def generate(self, n_rows: int, n_gibbs: int, given: Mapping | None, where: Callable | None) -> Any:
        """Lo que devuelve ``generate_samples``."""
        fixed = Cells.given(self.encoder.schema, {} if given is None else given)
        self.encoder.encode_cells(fixed, strict=True)
        self._check_rules(fixed.values)
        condition = self._condition(fixed)
        n_chains = n_rows if where is None else CHAINS_AT_ONCE
        starts = np.zeros(n_chains, int)
        if len(self.states) > 1:
            starts = self.rng.permutation(choose_starts(self.origin, self.states, condition, n_chains, self.rng)[0])
        h = self._run(self.origin, self.states.astype(np.uint8)[starts], condition, n_gibbs)
        tables = self._tables(h, condition, fixed.take(np.zeros(n_chains, int)))
        return next(tables) if where is None else _select(tables, where, n_rows)

    def impute(self, X: Any, n_draws: int | None) -> Any:
        """Lo que devuelve ``impute``."""
        table = self.encoder.schema.align(X)
        cells = Cells(self.encoder.read(table), table.notna().to_numpy())
        rows = np.flatnonzero(~cells.known.all(axis=1))
        parts = [cells.take(rows[block]) for block in blocks(len(rows), CHAINS_AT_ONCE)]

        def filled(fill: Callable[[Cells], list[np.ndarray]]) -> Any:
            return fill_missing(X, self.encoder.schema, rows, stacked(map(fill, parts)))

        if n_draws is None:
            return filled(lambda block: self._expect_missing(block, len(rows)))
        return [filled(self._draw_missing) for _ in range(n_draws)]

    def _condition(self, cells: Cells, complete: bool = False) -> Condition:
        """Las unidades que fijan las celdas conocidas. Si ``complete``, las demás no pueden faltar."""
        codings, widths = self.encoder.codings, self.encoder.widths
        last_units = widths.cumsum() - 1  # la de «falta», si la columna la tiene
        v, usable = self.encoder.encode_cells(cells)
        constant = np.array([coding.n_levels == [1] for coding in codings])
        v[:, last_units[constant]] = 1
        banned = np.zeros(v.shape[1], bool)
        banned[last_units] = ~constant & [complete and coding.missing for coding in codings]
        return Condition(v, (usable | constant).repeat(widths, axis=1), banned)

    def _check_rules(self, values: list[np.ndarray]) -> None:
        rules, names = self.encoder.rules, self.encoder.schema.names
        if rules and breaks(numbers := as_matrix(values), rules).any():
            i, j = next(rule for rule in rules if breaks(numbers, [rule]).any())
            raise DataError(
                f"La condición no deja cumplir una regla de los datos: «{names[i]}» nunca supera a «{names[j]}»."
            )

    def _draw_missing(self, cells: Cells) -> list[np.ndarray]:
        """Los valores de cada columna, con los que faltan sorteados dado el resto de su fila."""
        condition = self._condition(cells, complete=True)
        starts = choose_starts(self.origin, self.states, condition, 1, self.rng)[:, 0]
        return self._decode(self._run(self.origin, self.states[starts], condition, FILLING_STEPS), condition, cells)

    def _expect_missing(self, cells: Cells, n_rows: int) -> list[np.ndarray]:
        """Lo mismo, con el valor esperado o la moda. ``n_rows`` son todas las filas que hay que rellenar."""
        condition = self._condition(cells, complete=True)
        single = (~condition.known[:, self.encoder.groups.starts]).sum(axis=1) == 1
        probabilities = condition.v.copy()
        if single.any():
            probabilities[single] = sweep(self.rbm, probabilities[single], condition[single], self.rng)
        if not single.all():
            probabilities[~single] = self._average(condition[~single], int(np.clip(FILLING_CHAINS // n_rows, 4, 1000)))
        values = cells.over(self.encoder.expected_values(probabilities, cells))
        return self._enforce(values, ~cells.known, lambda column, x, sign: x)

    def _average(self, condition: Condition, n_chains: int) -> np.ndarray:
        states = self._sorted_states
        starts = choose_starts(self.origin, states, condition, n_chains, self.rng)
        origin = condition.restrict(self.origin)
        means = []
        for block in blocks(len(starts), 4 * CHAINS_AT_ONCE // n_chains):
            rows = np.arange(len(starts))[block]
            v = np.ascontiguousarray(origin.sample_visible(states[starts[rows].ravel()], self.rng))
            chains = condition[rows.repeat(n_chains)]
            sweep(self.rbm, v, chains, self.rng)  # la primera pasada solo olvida el punto de partida
            total = sum((sweep(self.rbm, v, chains, self.rng) for _ in range(FILLING_SWEEPS)), np.zeros_like(v))
            means.append(total.reshape(len(rows), n_chains, -1).mean(axis=1) / FILLING_SWEEPS)
        return np.vstack(means)

    @cached_property
    def _sorted_states(self) -> np.ndarray:
        """Por su primera componente principal, para que unas pocas cadenas se repartan bien entre las modas."""
        scores = np.linalg.svd(self.states - self.states.mean(axis=0), full_matrices=False)[0][:, 0]
        return self.states[scores.argsort()]

    def _tables(self, h: np.ndarray, condition: Condition, fixed: Cells) -> Iterator[Any]:
        """Una tabla tras otra, de las mismas cadenas."""
        while True:
            values = self._decode(h, condition, fixed)
            self._check_rules(values)
            yield self.encoder.write(values)
            h = self._run(self.rbm, h, condition, STEPS_BETWEEN_ROWS)

    def _run(self, first: RBM, h: np.ndarray, condition: Condition, k: int) -> np.ndarray:
        """La capa oculta k pasos después. El primero sortea v con la RBM ``first``."""
        v = self._visible(first, h, condition)
        ends = (
            clamped_gibbs(self.rbm, v[rows].astype(np.float32), condition[rows], k, self.rng).astype(np.uint8)
            for rows in blocks(len(h), CHAINS_AT_ONCE)
        )
        return np.vstack(list(ends))

    def _visible(self, rbm: RBM, h: np.ndarray, condition: Condition) -> np.ndarray:
        """Cada etapa avanza por bloques, y entre una y otra solo se guarda un byte por unidad."""
        rbm = condition.restrict(rbm)
        parts = (
            condition[rows].clamp(rbm.sample_visible(h[rows], self.rng)) for rows in blocks(len(h), CHAINS_AT_ONCE)
        )
        return np.vstack([v.astype(np.uint8) for v in parts])

    def _decode(self, h: np.ndarray, condition: Condition, cells: Cells) -> list[np.ndarray]:
        """Una fila por cadena. La que rompe una regla se sortea de nuevo un paso después, sin cambiar de moda."""
        values = self._draw(h, condition, cells)
        rows = np.arange(len(h))
        free = ~cells.known
        for _ in range(REDRAWS if self.encoder.rules else 0):
            wrong = breaks(as_matrix([x[rows] for x in values]), self.encoder.strict_rules, free[rows])
            if not wrong.any():
                break
            rows = rows[wrong]
            h = self._run(self.rbm, h[wrong], condition[rows], 1)
            for column, fresh in zip(values, self._draw(h, condition[rows], cells.take(rows)), strict=True):
                column[rows] = fresh
        return self._enforce(values, free, lambda column, x, sign: self.encoder.codings[column].reach(x, sign))

    def _draw(self, h: np.ndarray, condition: Condition, cells: Cells) -> list[np.ndarray]:
        units = self._visible(self.rbm, h, condition)
        grey = any(isinstance(coding, Scaled) for coding in self.encoder.codings)  # solo ellas usan probabilidades
        return self.encoder.drawn_values(units, self.rbm.visible_probabilities(h) if grey else units, self.rng, cells)

    def _enforce(self, values: list[np.ndarray], free: np.ndarray, rounding: Callable) -> list[np.ndarray]:
        if not self.encoder.rules:
            return values
        numbers = enforce(as_matrix(values), self.encoder.rules, free, rounding)
        return [x if x.dtype == object else mended for x, mended in zip(values, numbers.T, strict=True)]


def _select(tables: Iterator[Any], where: Callable, n_rows: int) -> Any:
    """Las primeras ``n_rows`` filas que cumplen ``where``."""
    kept = []
    found = tried = 0
    while found < n_rows:
        table = next(tables)
        try:
            passed = where(table.copy())
        except (KeyError, AttributeError) as error:
            raise ValueError(f"where usa una columna, u otro nombre, que las filas no tienen: {error}.") from error
        if np.shape(passed) != (len(table),) or pd.api.types.infer_dtype(passed) != "boolean":
            raise ValueError("where debe devolver un valor lógico por fila, como lambda t: t['plazo'] <= 36.")
        kept.append(table[pd.array(passed, dtype="boolean").to_numpy(bool, na_value=False)])
        found += len(kept[-1])
        tried += len(table)
        if found < n_rows and tried >= MIN_TRIALS and found * RAREST < tried:
            raise DataError(
                f"Solo {found} de {tried} filas sintéticas cumplen la condición, que es imposible o demasiado rara.",
                "Si where pide un valor concreto, fíjalo con given.",
            )
    return (pd.concat(kept, ignore_index=True) if isinstance(table, pd.DataFrame) else np.vstack(kept))[:n_rows]
