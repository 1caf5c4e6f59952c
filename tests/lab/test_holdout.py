"""La red se examina con filas que no vio."""

import numpy as np
import pandas as pd
import pytest

from rbmlib import BayesianNeuralNetwork
from rbmlib.lab.holdout import hold_out


def network():
    return BayesianNeuralNetwork(2, random_state=0, verbose=False)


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
