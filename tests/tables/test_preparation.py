"""El texto y los faltantes llegan a la red como números, sin que las filas de prueba influyan."""

import numpy as np
import pandas as pd
import pytest

from rbmlib import BayesianNeuralNetwork
from rbmlib.lab.holdout import hold_out
from rbmlib.tables.preparation import make_preparation


def network():
    return BayesianNeuralNetwork(2, random_state=0, verbose=False)


def test_every_kind_of_column_becomes_finite_numbers(mixed_table):
    inputs = make_preparation(mixed_table).fit_transform(mixed_table)
    assert inputs.dtype == float and len(inputs) == len(mixed_table) and np.isfinite(inputs).all()


def test_new_rows_use_the_training_median_and_categories():
    training = pd.DataFrame({"x": [1, 2, 9, None], "zona": ["a", "b", None, "a"]})
    new = pd.DataFrame({"x": [None, 1000], "zona": ["nueva", None]})
    assert make_preparation(training).fit(training).transform(new).tolist() == [[2, 1, 0, 0, 0], [1000, 0, 1, 0, 0]]


def test_rare_categories_share_an_input_and_dates_are_refused():
    table = pd.DataFrame({"zona": list("abcdefghijklmnop") * 2})
    assert make_preparation(table).fit_transform(table).shape == (32, 10)
    with pytest.raises(ValueError, match="«día» contiene fechas"):
        make_preparation(table.assign(día="2024-01-31"))


def test_held_out_rows_are_unseen_labelled_and_predicted_from_text():
    zone = np.tile(["norte", "sur", "sur"], 40)
    table = pd.DataFrame({"zona": zone, "y": np.where(zone == "sur", 1.0, 0.0)}, np.arange(120) * 2)
    table.loc[:10, "y"] = np.nan
    result = hold_out(network(), table, "y", max_rows=30)
    assert len(result.training_rows) == 30
    assert sorted([*result.training_rows, *result.truth.index]) == table.dropna().index.tolist()
    assert result.predicted.equals(table.loc[result.truth.index, "zona"].map({"norte": "0", "sur": "1"}))
    assert (result.accuracy, result.baseline) == (1, pytest.approx(2 / 3))
    assert result.uncertainty.index.equals(result.truth.index)


@pytest.mark.parametrize(
    ("labels", "n_columns", "message"),
    [
        ([0] * 40, 1, "entre 2 y 10 clases, y tiene 1"),
        (range(40), 1, "y tiene 40"),
        ([0] * 38 + [7] * 2, 1, "«7» aparece en 2 de 40"),
        ([0, 1] * 20, 0, "al menos una columna"),
        ([0, 1] * 20, 101, "101 entradas"),
    ],
)
def test_impossible_problems_are_refused(labels, n_columns, message):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, n_columns))).rename(columns=str).assign(y=labels)
    with pytest.raises(ValueError, match=message):
        hold_out(network(), table, "y", 100)
