"""Entrena la red bayesiana con parte de una tabla y la examina con filas que no vio."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.model_selection import train_test_split

from rbmlab.messages import as_text, marked_columns, with_warnings
from rbmlib import DataError

UNKNOWN = "celdas desconocidas"
TEST_SHARE = 0.25
MAX_TEST_ROWS = 2000
MIN_CLASS_ROWS = 4
ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Holdout:
    """La red entrenada, y lo que dijo y avisó de las filas de prueba, que conservan el índice de la tabla."""

    network: Any
    training_rows: pd.Index
    truth: pd.Series
    predictions: pd.DataFrame
    warnings: list[str]


def hold_out(network: Any, table: pd.DataFrame, label: str, max_rows: int, callback: Any = None) -> Holdout:
    """Ajusta la red con 3/4 de las filas, hasta ``max_rows``, y predice hasta 2000 del resto.

    El sorteo respeta la proporción de las clases y deja fuera las filas sin etiqueta.
    """
    y = table[label].dropna()
    n_training = min(max_rows, int((1 - TEST_SHARE) * len(y)))
    sizes = {"train_size": n_training, "test_size": min(MAX_TEST_ROWS, len(y) - n_training)}
    if classes := is_classifier(network):
        y = y.astype(object).map(as_text)
        counts = y.value_counts()
        if counts.min() < MIN_CLASS_ROWS or counts.min() * min(sizes.values()) < len(y):
            raise DataError(
                f"La clase «{counts.idxmin()}» aparece en {counts.min()} de {len(y)} filas: no alcanza para entrenar "
                "y probar. Júntala con otra, quita sus filas o entrena con más."
            )
    seen, truth = train_test_split(y, stratify=y if classes else None, random_state=network.random_state, **sizes)
    X, truth = table.drop(columns=label), truth.sort_index()
    network.fit(X.loc[seen.index], seen, callback=callback)
    return Holdout(network, seen.index, truth, *with_warnings(lambda: predict(network, X.loc[truth.index])))


def predict(network: Any, table: pd.DataFrame) -> pd.DataFrame:
    """La predicción de cada fila, su intervalo del 90 %, su incertidumbre y sus celdas nuevas o muy lejanas."""
    results, unknown = _scores(network, table), network.unknown_cells(table)
    return results.assign(**{UNKNOWN: marked_columns(unknown)}) if unknown.any(axis=None) else results


def _scores(network: Any, table: pd.DataFrame) -> pd.DataFrame:
    if not is_classifier(network):
        (mean, spread), (low, high) = network.predict(table, return_std=True), network.predict_interval(table)
        parts = (table[start : start + ROWS_AT_ONCE] for start in range(0, len(table), ROWS_AT_ONCE))
        epistemic = np.hstack([network.predict_samples(part).std(axis=0) for part in parts])
        columns = {"predicción": mean, "desde": low, "hasta": high, "incertidumbre": spread, "epistémica": epistemic}
        return pd.DataFrame(columns, table.index)
    p, (low, high) = network.predict_proba(table), network.predict_proba_interval(table)
    columns = {"predicción": network.classes_[p.argmax(axis=1)]}
    for k, name in enumerate(network.classes_):
        columns |= {f"p({name})": p[:, k], f"p({name}) desde": low[:, k], f"p({name}) hasta": high[:, k]}
    doubt = network.uncertainty(table).rename(columns={"total": "incertidumbre", "epistemica": "epistémica"})
    return pd.DataFrame(columns, table.index).join(doubt)
