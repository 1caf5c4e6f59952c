"""De las cadenas de Gibbs a una tabla: filas nuevas, con condiciones o sin ellas, y celdas que faltaban."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.rbm.columns import Scaled
from rbmlib.rbm.conditioning import Condition, average_probabilities, choose_starts, clamped_gibbs, exact_probabilities
from rbmlib.rbm.encoding import Cells, Encoder
from rbmlib.rbm.model import RBM
from rbmlib.tables.rules import breaks, enforce

CHAINS_AT_ONCE = 1000
REDRAWS = 20  # intentos de una fila que rompe una regla, antes de corregirla
STEPS_BETWEEN_ROWS = 10
MIN_TRIALS, RAREST = 20_000, 5000  # where se rinde si, tras esos intentos, pasa menos de una fila de cada tantas
FILLING_STEPS = 50
FILLING_CHAINS = 8192  # se reparten entre las filas distintas, con un mínimo y un máximo para cada una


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
        fixed = self.encoder.read_given({} if given is None else given)
        condition, n_chains = self.encoder.condition(fixed), n_rows if where is None else CHAINS_AT_ONCE
        starts = np.zeros(n_chains, int)
        if len(self.states) > 1:
            starts = self.rng.permutation(choose_starts(self.origin, self.states, condition, n_chains, self.rng)[0])
        h = self._run(self.origin, self.states.astype(np.uint8)[starts], condition, n_gibbs)
        tables = self._tables(h, condition, fixed.take(np.zeros(n_chains, int)))
        return next(tables) if where is None else _select(tables, where, n_rows)

    def draw_missing(self, cells: Cells) -> list[np.ndarray]:
        """Los valores de cada columna, con los que faltan sorteados dado el resto de su fila."""
        condition = self.encoder.condition(cells, complete=True)
        starts = choose_starts(self.origin, self.states, condition, 1, self.rng)[:, 0]
        return self._decode(self._run(self.origin, self.states[starts], condition, FILLING_STEPS), condition, cells)

    def expect_missing(self, cells: Cells, n_rows: int) -> list[np.ndarray]:
        """Lo mismo, con el valor esperado o la moda. ``n_rows`` son todas las filas que hay que rellenar."""
        condition = self.encoder.condition(cells, complete=True)
        single = (~condition.known[:, self.encoder.groups.starts]).sum(axis=1) == 1
        probabilities = condition.v.copy()
        if single.any():
            probabilities[single] = exact_probabilities(self.rbm, condition[single])
        if not single.all():
            probabilities[~single] = self._average(condition[~single], int(np.clip(FILLING_CHAINS // n_rows, 8, 1000)))
        values = cells.over(self.encoder.expected_values(probabilities))
        return self._enforce(values, ~cells.known, lambda column, x, sign: x)

    def _average(self, condition: Condition, n_chains: int) -> np.ndarray:
        starts, means = choose_starts(self.origin, self.states, condition, n_chains, self.rng), []
        for rows in _blocks(len(starts), CHAINS_AT_ONCE // n_chains):
            v = condition.restrict(self.origin).sample_visible(self.states[starts[rows].ravel()], self.rng)
            p = average_probabilities(self.rbm, v, condition[rows.repeat(n_chains)], self.rng)
            means.append(p.reshape(len(rows), n_chains, -1).mean(axis=1))
        return np.vstack(means)

    def _tables(self, h: np.ndarray, condition: Condition, fixed: Cells) -> Iterator[Any]:
        """Una tabla tras otra, de las mismas cadenas."""
        while True:
            values = self._decode(h, condition, fixed)
            self.encoder.check_rules(values)
            yield self.encoder.write(values)
            h = self._run(self.rbm, h, condition, STEPS_BETWEEN_ROWS)

    def _run(self, first: RBM, h: np.ndarray, condition: Condition, k: int) -> np.ndarray:
        """La capa oculta k pasos después. El primero sortea v con la RBM ``first``."""
        v = self._visible(first, h, condition)
        ends = (
            clamped_gibbs(self.rbm, v[rows].astype(np.float32), condition[rows], k, self.rng).astype(np.uint8)
            for rows in _blocks(len(h))
        )
        return np.vstack(list(ends))

    def _visible(self, rbm: RBM, h: np.ndarray, condition: Condition) -> np.ndarray:
        """Cada etapa avanza por bloques, y entre una y otra solo se guarda un byte por unidad."""
        rbm = condition.restrict(rbm)
        blocks = (condition[rows].clamp(rbm.sample_visible(h[rows], self.rng)) for rows in _blocks(len(h)))
        return np.vstack([v.astype(np.uint8) for v in blocks])

    def _decode(self, h: np.ndarray, condition: Condition, cells: Cells) -> list[np.ndarray]:
        """Una fila por cadena. La que rompe una regla se sortea de nuevo un paso después, sin cambiar de moda."""
        values, rows, free = self._draw(h, condition, cells), np.arange(len(h)), ~cells.known
        for _ in range(REDRAWS if self.encoder.rules else 0):
            wrong = breaks(self.encoder.numbers([x[rows] for x in values]), self.encoder.strict_rules, free[rows])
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
        numbers = enforce(self.encoder.numbers(values), self.encoder.rules, free, rounding)
        return [x if x.dtype == object else mended for x, mended in zip(values, numbers.T, strict=True)]


def _blocks(n_rows: int, size: int = CHAINS_AT_ONCE) -> list[np.ndarray]:
    return np.split(np.arange(n_rows), range(size, n_rows, size))


def _select(tables: Iterator[Any], where: Callable, n_rows: int) -> Any:
    """Las primeras ``n_rows`` filas que cumplen ``where``."""
    kept, found, tried = [], 0, 0
    while found < n_rows:
        table = next(tables)
        try:
            passed = where(table.copy())
        except (KeyError, AttributeError) as error:
            raise ValueError(f"where usa una columna, u otro nombre, que las filas no tienen: {error}.") from error
        if np.shape(passed) != (len(table),) or pd.api.types.infer_dtype(passed) != "boolean":
            raise ValueError("where debe devolver un valor lógico por fila, como lambda t: t['plazo'] <= 36.")
        kept.append(table[pd.array(passed, dtype="boolean").to_numpy(bool, na_value=False)])
        found, tried = found + len(kept[-1]), tried + len(table)
        if found < n_rows and tried >= MIN_TRIALS and found * RAREST < tried:
            raise ValueError(
                f"Solo {found} de {tried} filas sintéticas cumplen where: la condición es imposible o demasiado rara. "
                "Si pide un valor concreto, fíjalo con given."
            )
    return (pd.concat(kept, ignore_index=True) if isinstance(table, pd.DataFrame) else np.vstack(kept))[:n_rows]
