"""De las cadenas de Gibbs a una tabla: filas nuevas, con condiciones o sin ellas, y celdas que faltaban."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rbmlib.errors import DataError
from rbmlib.numerics import blocks
from rbmlib.rbm.conditioning import Condition, choose_starts, clamped_gibbs, sweep
from rbmlib.rbm.encoding.cells import given_row, known_cells
from rbmlib.rbm.encoding.choosing import Chooser
from rbmlib.rbm.encoding.encoder import Encoder
from rbmlib.rbm.model import RBM
from rbmlib.tables.rules import Order, breaks

CHAINS_AT_ONCE = 1000
REDRAWS = 50  # intentos de una fila en que las primeras celdas no dejan ningún valor a las siguientes
STEPS_BETWEEN_ROWS = 10
MIN_TRIALS, RAREST = 20_000, 5000  # where se rinde si, tras esos intentos, pasa menos de una fila de cada tantas
FILLING_STEPS, FILLING_SWEEPS = 50, 3
STATES_PER_CHAIN = 256  # entre cuántos estados se elige el punto de partida de cada cadena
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
        fixed, condition = given_row(self.encoder, {} if given is None else given)
        self._check_rules(fixed)
        n_chains = n_rows if where is None else CHAINS_AT_ONCE
        starts = np.zeros(n_chains, int)
        if len(self.states) > 1:
            starts = self.rng.permutation(choose_starts(self.origin, self.states, condition, n_chains, self.rng)[0])
        chains = (
            self._run(self.origin, self.states[starts[rows]], condition, n_gibbs)
            for rows in blocks(n_chains, CHAINS_AT_ONCE)
        )
        if where is None:
            return self.encoder.write(np.vstack([next(self._tables(h, fixed, condition)) for h in chains]))
        return _select(map(self.encoder.write, self._tables(next(chains), fixed, condition)), where, n_rows)

    def impute(self, table: pd.DataFrame, drawn: bool) -> np.ndarray:
        """Los ``values`` de la tabla, con las celdas que faltan sorteadas o con su valor típico."""
        known = table.notna().to_numpy()
        incomplete = np.flatnonzero(~known.all(axis=1))
        values = np.full(table.shape, np.nan)
        n_chains = np.clip(FILLING_CHAINS // max(len(incomplete), 1), 2, CHAINS_AT_ONCE)
        for block in blocks(len(incomplete), CHAINS_AT_ONCE):
            rows = incomplete[block]
            partial, condition = known_cells(self.encoder, table.iloc[rows], known[rows], filling=True)
            if drawn:
                starts = choose_starts(self.origin, self.states, condition, 1, self.rng)[:, 0]
                h = self._run(self.origin, self.states[starts], condition, FILLING_STEPS)
                values[rows] = self._decode(h, partial, condition)
            else:
                values[rows] = Chooser(self.encoder, partial, self._probabilities(condition, n_chains)).expect()
        return values

    def _check_rules(self, values: np.ndarray) -> None:
        for rule in self.encoder.rules:
            if rule.breaks(values[:, rule.first], values[:, rule.second]).any():
                first, second = (self.encoder.schema.names[j] for j in rule[:2])
                verb = "nunca supera a" if isinstance(rule, Order) else "determina"
                raise DataError(f"La condición no deja cumplir una regla de los datos: «{first}» {verb} «{second}».")

    def _probabilities(self, condition: Condition, n_chains: int) -> np.ndarray:
        """La probabilidad de cada unidad en cada fila. Si falta una sola celda, es exacta, y sobran las cadenas."""
        single = (~condition.known[:, self.encoder.groups.starts]).sum(axis=1) == 1
        probabilities = condition.v.copy()
        probabilities[single] = sweep(self.rbm, condition.v[single], condition[single], self.rng)
        if not single.all():
            probabilities[~single] = self._average(condition[~single], n_chains)
        return probabilities

    def _average(self, condition: Condition, n_chains: int) -> np.ndarray:
        """La probabilidad de cada unidad en cada fila, como media de las pasadas de sus cadenas."""
        states = self.rng.permutation(self.states)[: STATES_PER_CHAIN * n_chains]
        starts = choose_starts(self.origin, states, condition, n_chains, self.rng)
        v = condition.restrict(self.origin).sample_visible(states[starts.ravel()], self.rng).copy()
        chains = condition[np.arange(len(starts)).repeat(n_chains)]
        sweep(self.rbm, v, chains, self.rng)  # la primera pasada solo olvida el punto de partida
        total = sum(sweep(self.rbm, v, chains, self.rng) for _ in range(FILLING_SWEEPS))
        return np.reshape(total, (len(starts), n_chains, -1)).mean(axis=1) / FILLING_SWEEPS

    def _tables(self, h: np.ndarray, fixed: np.ndarray, condition: Condition) -> Iterator[np.ndarray]:
        """Los ``values`` de una tabla tras otra, con las mismas cadenas."""
        while True:
            values = self._decode(h, fixed.repeat(len(h), axis=0), condition)
            self._check_rules(values)
            yield values
            h = self._run(self.rbm, h, condition, STEPS_BETWEEN_ROWS)

    def _run(self, first: RBM, h: np.ndarray, condition: Condition, k: int) -> np.ndarray:
        """La capa oculta k pasos después. El primero sortea v con la RBM ``first``."""
        return clamped_gibbs(self.rbm, condition.restrict(first).sample_visible(h, self.rng), condition, k, self.rng)

    def _decode(self, h: np.ndarray, known: np.ndarray, condition: Condition, attempts: int = REDRAWS) -> np.ndarray:
        """Una fila por cadena. La que no logra cumplir las reglas se sortea un paso después, sin cambiar de moda."""
        rbm = condition.restrict(self.rbm)
        units = condition.clamp(rbm.sample_visible(h, self.rng))
        probabilities = rbm.visible_probabilities(h)
        drawn = self.encoder.draw_values(units, probabilities, known, self.rng)
        values = Chooser(self.encoder, known, probabilities).redraw(drawn, self.rng)
        stuck = (breaks(values, self.encoder.rules) & np.isnan(known)).any(axis=1)
        if attempts and stuck.any():
            later = self._run(self.rbm, h[stuck], condition[stuck], 1)
            values[stuck] = self._decode(later, known[stuck], condition[stuck], attempts - 1)
        return values


def _select(tables: Iterator[Any], where: Callable, n_rows: int) -> Any:
    """Las primeras ``n_rows`` filas que cumplen ``where``."""
    kept = []
    found = tried = 0
    while found < n_rows:
        table = next(tables)
        try:
            passed = where(table.copy())
        except (LookupError, AttributeError) as error:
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
