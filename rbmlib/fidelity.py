"""Cuánto se parecen unas filas sintéticas a las reales, y un generador sencillo con el que comparar (capítulo 7).

Ninguna de estas cifras mide la privacidad: una copia de los datos de entrenamiento las saca excelentes.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rbmlib.estimator.validation import check_count, make_generator
from rbmlib.markov import total_variation
from rbmlib.tables.schema import Column, Schema
from rbmlib.tables.values import as_numbers, as_table, is_number

MIN_ROWS = 50  # con menos, los árboles casi no pueden dividir y cualquier tabla parece perfecta


class Fidelity(NamedTuple):
    """Tres distancias entre dos tablas. En las tres, menos es mejor.

    ``marginals`` es la distancia media por columna, sin sus faltantes: la de Kolmogórov y Smirnov para un número
    y la variación total para un texto. ``dependence`` es el error absoluto medio de las correlaciones de Spearman
    entre columnas numéricas, o NaN si hay menos de dos. ``detection`` es el AUC de unos árboles potenciados que
    intentan distinguir las filas de una tabla de las de la otra: 0.5 si no pueden, y 1 si siempre aciertan.
    """

    marginals: float
    dependence: float
    detection: float


def fidelity(synthetic: Any, real: Any) -> Fidelity:
    """Compara dos tablas con las mismas columnas. Las filas de ``real`` no deben haber servido para entrenar.

    >>> from rbmlib.datasets import simulate_mortgages
    >>> fidelity(simulate_mortgages(500, 1), simulate_mortgages(500, 2)).detection < 0.6
    True
    """
    synthetic, real = as_table(synthetic), as_table(real)
    if unmatched := sorted(set(map(str, real.columns)) ^ set(map(str, synthetic.columns))):
        raise ValueError(f"Hay columnas que solo están en una de las dos tablas: {', '.join(unmatched)}.")
    if min(len(synthetic), len(real)) < MIN_ROWS:
        raise ValueError(f"Cada tabla necesita al menos {MIN_ROWS} filas; tienen {len(synthetic)} y {len(real)}.")
    schema = Schema.of(real)
    numeric = np.array([column.numeric for column in schema.columns])
    parts = zip(schema.columns, schema.align(synthetic).items(), real.items(), strict=True)
    both = np.column_stack([_as_numbers(_joined(column, fake, true)) for column, (_, fake), (_, true) in parts])
    fake, true = np.split(both, [len(synthetic)])
    distances = [_distance(x, y, number) for x, y, number in zip(fake.T, true.T, numeric, strict=True)]
    gaps = np.abs(_rank_correlations(fake[:, numeric]) - _rank_correlations(true[:, numeric]))
    return Fidelity(float(np.mean(distances)), float(gaps.mean()) if gaps.size else np.nan, _detection(fake, true))


def gaussian_copula(train: Any, n_rows: int, random_state: int | None = 0) -> pd.DataFrame:
    """Filas con las marginales de ``train``, ligadas por una normal con las correlaciones de sus rangos.

    Cada celda es un valor de ``train``, con su tipo. Los textos se ordenan alfabéticamente, y los faltantes van
    antes que cualquier valor.
    """
    check_count("n_rows", n_rows)
    table, rng = as_table(train), make_generator(random_state)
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


def _joined(column: Column, fake: pd.Series, true: pd.Series) -> pd.Series:
    """Las celdas sintéticas y, debajo, las reales. Un mismo valor es igual en las dos, aunque cambie su tipo."""
    values = column.read(true)
    marks = np.unique(values[~np.isnan(values)]) if column.numeric else ()
    return pd.Series(np.concatenate([column.read(fake, marks), values]), dtype=float if column.numeric else "category")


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
    X, y = np.vstack([fake, true]), np.repeat([0, 1], [len(fake), len(true)])
    missing = np.isnan(X)
    scarce = (~missing).sum(axis=0) < MIN_ROWS  # los árboles no admiten una columna vacía en una partición
    X[:, scarce] = missing[:, scarce]
    trees = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return float(cross_val_score(trees, X, y, cv=folds, scoring="roc_auc", error_score="raise").mean())
