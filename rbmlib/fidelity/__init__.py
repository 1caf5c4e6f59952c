"""Cuánto se parecen unas filas sintéticas a las reales, y un generador sencillo con el que comparar (capítulo 7).

Una copia de los datos de entrenamiento saca cifras excelentes: solo la delata ``nearest``, que tampoco garantiza la
privacidad.
"""

from itertools import combinations
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import contingency, ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rbmlib.arguments import check_count, make_generator
from rbmlib.errors import DataError
from rbmlib.tables.kinds import FEW_VALUES
from rbmlib.tables.rules import breaks, find_rules
from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table, is_binary

MIN_ROWS = 50  #: Con menos filas, los árboles casi no pueden dividir y cualquier tabla parece perfecta.
MAX_MEASURED = 2000


class Fidelity(NamedTuple):
    """Tres distancias entre dos tablas. En las tres, menos es mejor.

    ``marginals`` es la distancia media por columna, sin sus faltantes: la de Kolmogórov y Smirnov para un número
    y la variación total para un texto. ``dependence`` es el error absoluto medio de la asociación entre dos columnas:
    la correlación de Spearman entre números y, si hay un texto, la V de Cramér, con el número cortado en quintiles. Es
    NaN con una sola columna. ``detection`` es el AUC de un *gradient boosting* que intenta distinguir las filas de una
    tabla de las de la otra: 0.5 si no puede, y 1 si siempre acierta.
    """

    marginals: float
    dependence: float
    detection: float


class FullFidelity(NamedTuple):
    """Las tres cifras de ``Fidelity``, y otras tres que necesitan las filas de entrenamiento.

    ``broken_rules`` es la fracción de las filas sintéticas que rompe alguna regla del entrenamiento.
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
    if min(map(len, tables[:2])) < MIN_ROWS:
        raise DataError(f"Cada tabla necesita al menos {MIN_ROWS} filas; tienen {len(tables[0])} y {len(tables[1])}.")
    schema = Schema.of(tables[1])
    numeric = np.array([column.numeric for column in schema.columns])
    fake, true, *seen = _as_numbers(schema, list(map(schema.align, tables)))
    distances = [_distance(fake[j].dropna(), true[j].dropna(), numeric[j]) for j in true]
    gaps = (_associations(fake, numeric) - _associations(true, numeric)).abs()
    figures = Fidelity(float(np.mean(distances)), float(gaps.mean()), _detection(fake, true))
    if train is None:
        return figures
    (train,) = seen
    categorical = ~numeric | (train.nunique() <= FEW_VALUES)
    rules = [] if is_binary(tables[2]) else find_rules(train.to_numpy(), numeric, categorical)
    broken = float(breaks(fake.to_numpy(), rules).any(axis=1).mean())
    return FullFidelity(*figures, broken, _nearest(fake, train, numeric), _nearest(true, train, numeric))


def gaussian_copula(train: Any, n_rows: int, random_state: int | None = 0) -> pd.DataFrame:
    """Filas con las marginales de ``train``, ligadas por una normal con las correlaciones de sus rangos.

    Cada celda es un valor de ``train``, con su tipo. Los textos se ordenan alfabéticamente, y los faltantes van
    antes que cualquier valor.
    """
    check_count("n_rows", n_rows)
    table = as_table(train)
    ranks = table.apply(_codes).rank(na_option="top")
    correlation = ndtri(ranks / (len(table) + 1)).corr().fillna(0)
    z = make_generator(random_state).multivariate_normal(np.zeros(len(correlation)), correlation, n_rows)
    places = np.minimum(ndtr(z) * len(table), len(table) - 1).astype(int)
    rows = np.take_along_axis(ranks.to_numpy().argsort(axis=0), places, axis=0)
    columns = []
    for (_, cells), chosen in zip(table.items(), rows.T, strict=True):
        used = cells.cat.remove_unused_categories() if cells.dtype == "category" else cells
        columns.append(used.iloc[chosen].reset_index(drop=True))
    return pd.concat(columns, axis=1).set_axis(table.columns, axis=1)


def _as_numbers(schema: Schema, tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Cada tabla, como números. Un mismo valor es igual en todas, aunque cambie su tipo. La segunda es la real."""
    columns = []
    for j, column in enumerate(schema.columns):
        marks = pd.factorize(column.read(tables[1].iloc[:, j]), sort=True)[1]
        cells = np.concatenate([column.read(table.iloc[:, j], marks) for table in tables])
        columns.append(cells if column.numeric else _codes(cells))
    ends = np.cumsum([len(table) for table in tables[:-1]])
    return list(map(pd.DataFrame, np.split(np.column_stack(columns), ends)))


def _codes(cells: Any) -> np.ndarray:
    """El puesto de cada valor entre los distintos, en orden, o NaN si falta."""
    return np.where(pd.isna(cells), np.nan, pd.factorize(cells, sort=True)[0])


def _nearest(rows: pd.DataFrame, train: pd.DataFrame, numeric: np.ndarray) -> float:
    """La distancia mediana a la fila más cercana de ``train``, medida en hasta 2000 de las ``rows``."""
    both = pd.concat([train, rows[:: ceil(len(rows) / MAX_MEASURED)]])
    for j in np.flatnonzero(numeric):
        known = np.sort(train[j].dropna())
        places = np.searchsorted(known, both[j]) + np.searchsorted(known, both[j], "right")
        both[j] = np.where(both[j].isna(), np.nan, places / (2 * max(len(known), 1)))
    # Dos códigos distintos, o un valor y el −1 de un faltante, distan 1 o más.
    seen, measured = np.split(both.fillna(-1).to_numpy(np.float32), [len(train)])
    return float(np.median([np.abs(seen - row).clip(max=1).mean(axis=1).min() for row in measured]))


def _distance(x: pd.Series, y: pd.Series, number: bool) -> float:
    if x.empty or y.empty:
        return float(len(x) != len(y))
    if number:
        with np.errstate(all="ignore"):  # el valor p, que no se usa, no existe con una sola celda
            return ks_2samp(x, y, method="asymp").statistic
    return x.value_counts(normalize=True).sub(y.value_counts(normalize=True), fill_value=0).abs().sum() / 2


def _associations(table: pd.DataFrame, numeric: np.ndarray) -> pd.Series:
    """Una por pareja de columnas; 0 si alguna de las dos es constante."""
    spearman = table.corr("spearman").fillna(0).to_numpy()
    levels = np.where(numeric, np.ceil(5 * table.rank(pct=True)), table)
    pairs = combinations(table, 2)
    return pd.Series([spearman[i, j] if numeric[i] and numeric[j] else _cramer(levels[:, [i, j]]) for i, j in pairs])


def _cramer(pair: np.ndarray) -> float:
    """La V de Cramér, entre 0 y 1. A χ² se le resta lo que daría el azar, que son sus grados de libertad."""
    counts = contingency.crosstab(*pair[~np.isnan(pair).any(axis=1)].T).count
    if min(counts.shape) < 2:
        return 0.0
    test = contingency.chi2_contingency(counts, correction=False)
    return np.sqrt(max(test.statistic - test.dof, 0) / counts.sum() / (min(counts.shape) - 1))


def _detection(fake: pd.DataFrame, true: pd.DataFrame) -> float:
    X = np.vstack([fake, true])
    y = np.repeat([0, 1], [len(fake), len(true)])
    missing = np.isnan(X)
    scarce = (~missing).sum(axis=0) < MIN_ROWS  # los árboles no admiten una columna vacía en una partición
    X[:, scarce] = missing[:, scarce]
    trees = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return float(cross_val_score(trees, X, y, cv=folds, scoring="roc_auc", error_score="raise").mean())
