"""Cuánto se parecen unas filas sintéticas a las reales, y un generador sencillo con el que comparar (capítulo 7).

Ninguna de estas cifras mide la privacidad: una copia de los datos de entrenamiento las saca excelentes.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rbmlib.estimator.validation import check_count, make_generator
from rbmlib.tables.kinds import as_table, column_values, is_number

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
    if unmatched := [name for name in (*real, *synthetic) if name not in real or name not in synthetic]:
        raise ValueError(f"Hay columnas que solo están en una de las dos tablas: {', '.join(map(str, unmatched))}.")
    if min(len(synthetic), len(real)) < MIN_ROWS:
        raise ValueError(f"Cada tabla necesita al menos {MIN_ROWS} filas; tienen {len(synthetic)} y {len(real)}.")
    numeric = np.array([is_number(column) for _, column in real.items()])
    both = _as_numbers(pd.concat([synthetic[real.columns], real], ignore_index=True), numeric)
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
    values = _as_numbers(table, np.array([is_number(column) for _, column in table.items()]))
    ranks = pd.DataFrame(values).rank(na_option="top").to_numpy()
    correlation = pd.DataFrame(ndtri(ranks / (len(table) + 1))).corr().fillna(0).to_numpy()
    uniform = ndtr(rng.multivariate_normal(np.zeros(len(correlation)), correlation, n_rows))
    places = np.minimum((uniform * len(table)).astype(int), len(table) - 1)
    rows = np.take_along_axis(ranks.argsort(axis=0), places, axis=0)
    columns = [table.iloc[chosen, j].reset_index(drop=True) for j, chosen in enumerate(rows.T)]
    return pd.concat(columns, axis=1).set_axis(table.columns, axis=1)


def _as_numbers(table: pd.DataFrame, numeric: np.ndarray) -> np.ndarray:
    """Los números, tal cual; cada texto, como su puesto en el orden alfabético, o −1 si falta."""
    columns = [
        column_values(column, number=True) if number else pd.factorize(column, sort=True)[0]
        for (_, column), number in zip(table.items(), numeric, strict=True)
    ]
    return np.column_stack(columns).astype(float)


def _distance(x: np.ndarray, y: np.ndarray, number: bool) -> float:
    x, y = (np.sort(values[~np.isnan(values) if number else values >= 0]) for values in (x, y))
    if not len(x) or not len(y):
        return float(len(x) != len(y))
    points = np.union1d(x, y)
    gap = np.searchsorted(x, points, "right") / len(x) - np.searchsorted(y, points, "right") / len(y)
    return float(np.abs(gap).max() if number else np.abs(np.diff(gap, prepend=0)).sum() / 2)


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
