"""Segundos de CPU de cada operación de las redes, en tablas que no sirvieron para elegir sus ajustes.

Uso: python run.py uv python tests/benchmarks/network_speed.py
"""

import time
import warnings

import pandas as pd
from sklearn.datasets import load_diabetes

from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor
from rbmlib.datasets import simulate_mortgages

NEW_ROWS = 20_000
EVIDENCE_STEPS = 100  # la décima parte de los que da por defecto; el tiempo es proporcional


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return round(time.process_time() - start, 2)


def times(model, X, y):
    row = {"fit": seconds(model.fit, X, y)}
    classifies, many = isinstance(model, BayesianNeuralNetwork), X.sample(NEW_ROWS, replace=True, random_state=0)
    predict = model.predict_proba if classifies else model.predict
    row["predecir una fila"] = seconds(predict, many[:1])
    row["predecir"] = seconds(predict, many)
    row["intervalos"] = seconds(model.predict_proba_interval if classifies else model.predict_interval, many)
    row["log_evidence"] = seconds(model.log_evidence, EVIDENCE_STEPS)
    print(model.draws_.shape, model.diagnostics_, row, flush=True)
    return row


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "La columna")
    warnings.filterwarnings("ignore", "El muestreo no convergió")
    settings, mortgages, table = {"random_state": 0, "verbose": False}, simulate_mortgages(20_000), {}
    for n_rows in (50, 20_000):
        for kind, label in ((BayesianNeuralNetwork, "impago"), (BayesianNeuralRegressor, "puntaje_datacredito")):
            rows = mortgages[:n_rows]
            table[label[:7], n_rows] = times(kind(**settings), rows.drop(columns=label), rows[label])
    table["diabetes", 442] = times(BayesianNeuralRegressor(**settings), *load_diabetes(return_X_y=True, as_frame=True))
    print(pd.DataFrame(table))
