"""El texto y los faltantes llegan a la red como números, sin que las filas de prueba influyan."""

import numpy as np
import pandas as pd
import pytest

from rbmlib.tables.preparation import make_preparation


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
