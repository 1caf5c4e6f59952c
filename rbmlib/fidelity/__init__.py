"""Cuánto se parecen unas filas sintéticas a las reales, y un generador sencillo con el que comparar (capítulo 7).

Una copia de los datos de entrenamiento saca cifras excelentes: solo la delata ``nearest``, que tampoco garantiza la
privacidad.
"""

from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rbmlib.arguments import check_count, make_generator
from rbmlib.errors import DataError
from rbmlib.markov import total_variation
from rbmlib.tables.rules import breaks, find_rules
from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_numbers, as_table, is_binary, is_number

MIN_ROWS = 50  #: Con menos filas, los árboles casi no pueden dividir y cualquier tabla parece perfecta.
MAX_MEASURED = 2000


class Fidelity(NamedTuple):
    """Tres distancias entre dos tablas. En las tres, menos es mejor.

    ``marginals`` es la distancia media por columna, sin sus faltantes: la de Kolmogórov y Smirnov para un número
    y la variación total para un texto. ``dependence`` es el error absoluto medio de las correlaciones de Spearman
    entre columnas numéricas, o NaN si hay menos de dos. ``detection`` es el AUC de un *gradient boosting* que
    intentan distinguir las filas de una tabla de las de la otra: 0.5 si no pueden, y 1 si siempre aciertan.
    """

    marginals: float
    dependence: float
    detection: float


class FullFidelity(NamedTuple):
    """Las tres cifras de ``Fidelity``, y otras tres que necesitan las filas de entrenamiento.

    ``broken_rules`` es la fracción de las filas sintéticas que rompe alguna regla de orden del entrenamiento.
    ``nearest`` es la distancia mediana de una fila sintética a la de entrenamiento más cercana, y ``nearest_held_out``,
    la de una fila real apartada: si la primera es mucho menor, el generador copia. La distancia es la media, por
    columna, de la diferencia de rangos, entre 0 y 1; un texto distinto, o un faltante frente a un valor, cuenta 1.
    """

    marginals: float
    dependence: float
    detection: float
    broken_rules: float
    nearest: float
    nearest_held_out: float


@overload
def fidelity(synthetic: Any, real: Any, train: None = None) -> Fidelity: ...
@overload
def fidelity(synthetic: Any, real: Any, train: pd.DataFrame | np.ndarray) -> FullFidelity: ...
def fidelity(synthetic: Any, real: Any, train: Any = None) -> Fidelity | FullFidelity:
    """Compara dos tablas con las mismas columnas. Las filas de ``real`` no deben haber servido para entrenar.

    Da un ``Fidelity``; con ``train``, las filas que sí sirvieron, un ``FullFidelity``.

    >>> from rbmlib.datasets import simulate_mortgages
    >>> fidelity(simulate_mortgages(500, 1), simulate_mortgages(500, 2)).detection < 0.6
    True
    """
    tables = [as_table(table) for table in (synthetic, real, train) if table is not None]
    names = [set(map(str, table.columns)) for table in tables]
    if unmatched := sorted(set.union(*names) - set.intersection(*names)):
        which = "solo están en una de las dos tablas" if train is None else "no están en las tres tablas"
        raise DataError(f"Hay columnas que {which}: {', '.join(unmatched)}.")
    if min(sizes := [len(table) for table in tables[:2]]) < MIN_ROWS:
        raise DataError(f"Cada tabla necesita al menos {MIN_ROWS} filas; tienen {sizes[0]} y {sizes[1]}.")
    schema = Schema.of(tables[1])
    numeric = np.array([column.numeric for column in schema.columns])
    aligned = list(map(schema.align, tables))
    fake, true = _stacked(schema, aligned[:2])
    distances = [_distance(x, y, number) for x, y, number in zip(fake.T, true.T, numeric, strict=True)]
    gaps = np.abs(_rank_correlations(fake[:, numeric]) - _rank_correlations(true[:, numeric]))
    figures = Fidelity(float(np.mean(distances)), float(gaps.mean()) if gaps.size else np.nan, _detection(fake, true))
    if train is None:
        return figures
    fake, true, seen = _stacked(schema, aligned)
    rules = [] if is_binary(tables[2]) else find_rules(seen[:, numeric])
    broken = float(breaks(fake[:, numeric], rules).mean())
    return FullFidelity(*figures, broken, _nearest(fake, seen, numeric), _nearest(true, seen, numeric))


def gaussian_copula(train: Any, n_rows: int, random_state: int | None = 0) -> pd.DataFrame:
    """Filas con las marginales de ``train``, ligadas por una normal con las correlaciones de sus rangos.

    Cada celda es un valor de ``train``, con su tipo. Los textos se ordenan alfabéticamente, y los faltantes van
    antes que cualquier valor.
    """
    check_count("n_rows", n_rows)
    table = as_table(train)
    rng = make_generator(random_state)
    values = np.column_stack([_as_numbers(cells) for _, cells in table.items()])
    ranks = pd.DataFrame(values).rank(na_option="top").to_numpy()
    correlation = pd.DataFrame(ndtri(ranks / (len(table) + 1))).corr().fillna(0).to_numpy()
    uniform = ndtr(rng.multivariate_normal(np.zeros(len(correlation)), correlation, n_rows))
    places = np.minimum((uniform * len(table)).astype(int), len(table) - 1)
    rows = np.take_along_axis(ranks.argsort(axis=0), places, axis=0)
    columns = [table.iloc[chosen, j].reset_index(drop=True) for j, chosen in enumerate(rows.T)]
    for j, (_, cells) in enumerate(table.items()):
        if isinstance(cells.dtype, pd.CategoricalDtype):
            columns[j] = columns[j].cat.set_categories(cells.cat.remove_unused_categories().cat.categories)
    return pd.concat(columns, axis=1).set_axis(table.columns, axis=1)


def _stacked(schema: Schema, tables: list[pd.DataFrame]) -> list[np.ndarray]:
    """Cada tabla, como números. Un mismo valor es igual en todas, aunque cambie su tipo. La segunda es la real."""
    columns = []
    for j, column in enumerate(schema.columns):
        values = column.read(tables[1].iloc[:, j])
        marks = np.unique(values[~np.isnan(values)]) if column.numeric else ()
        cells = np.concatenate([column.read(table.iloc[:, j], marks) for table in tables])
        columns.append(_as_numbers(pd.Series(cells, dtype=float if column.numeric else "category")))
    return np.split(np.column_stack(columns), np.cumsum([len(table) for table in tables[:-1]]))


def _nearest(rows: np.ndarray, train: np.ndarray, numeric: np.ndarray) -> float:
    """La distancia mediana a la fila más cercana de ``train``, medida en hasta 2000 de las ``rows``."""
    rows = rows[:: -(-len(rows) // MAX_MEASURED)].copy()
    train = train.copy()
    for j in np.flatnonzero(numeric):
        known = np.sort(train[~np.isnan(train[:, j]), j])
        for x in (rows[:, j], train[:, j]):
            ranks = (np.searchsorted(known, x) + np.searchsorted(known, x, "right")) / (2 * max(len(known), 1))
            x[:] = np.where(np.isnan(x), -1, ranks)
    # Dos códigos distintos, o un rango y el −1 de un faltante, distan 1 o más.
    columns = np.ascontiguousarray(train.T, np.float32)
    return float(np.median([np.abs(columns - row[:, None]).clip(max=1).mean(axis=0).min() for row in rows.astype("f")]))


def _as_numbers(cells: pd.Series) -> np.ndarray:
    """Los números, tal cual; cada texto, como su puesto en el orden alfabético, o −1 si falta."""
    return as_numbers(cells) if is_number(cells) else pd.factorize(cells, sort=True)[0].astype(float)


def _distance(x: np.ndarray, y: np.ndarray, number: bool) -> float:
    x, y = (values[~np.isnan(values) if number else values >= 0] for values in (x, y))
    if not len(x) or not len(y):
        return float(len(x) != len(y))
    if number:
        with np.errstate(all="ignore"):  # el valor p, que no se usa, no existe con una sola celda
            return float(ks_2samp(x, y, method="asymp").statistic)
    n_levels = int(max(x.max(), y.max())) + 1
    return float(
        total_variation(*(np.bincount(codes.astype(int), minlength=n_levels) / len(codes) for codes in (x, y)))
    )


def _rank_correlations(values: np.ndarray) -> np.ndarray:
    """Una por pareja de columnas; 0 si alguna de las dos es constante."""
    return pd.DataFrame(values).corr("spearman").fillna(0).to_numpy()[np.triu_indices(values.shape[1], 1)]


def _detection(fake: np.ndarray, true: np.ndarray) -> float:
    X = np.vstack([fake, true])
    y = np.repeat([0, 1], [len(fake), len(true)])
    missing = np.isnan(X)
    scarce = (~missing).sum(axis=0) < MIN_ROWS  # los árboles no admiten una columna vacía en una partición
    X[:, scarce] = missing[:, scarce]
    trees = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return float(cross_val_score(trees, X, y, cv=folds, scoring="roc_auc", error_score="raise").mean())
