"""El texto y los faltantes llegan a la red como números, sin que las filas nuevas influyan."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import skew, zscore

from rbmlib.tables.preparation import Preparation


@pytest.mark.parametrize("options", [{}, {"tails": "bent"}, {"tails": "both"}, {"standardize": False}], ids=str)
def test_every_kind_of_column_becomes_finite_numbers_and_survives_json(mixed_table, options):
    preparation = Preparation.of(mixed_table, **options)
    rows, restored = preparation.read(mixed_table), Preparation.from_json(json.loads(json.dumps(preparation.to_json())))
    assert rows.inputs.shape == (len(mixed_table), len(preparation.columns))
    assert np.isfinite(rows.inputs).all() and not rows.unknown.any()
    np.testing.assert_array_equal(restored.read(mixed_table.iloc[:, ::-1]).inputs, rows.inputs)
    np.testing.assert_array_equal(restored.examples, preparation.examples)


def test_new_rows_use_the_training_mean_and_categories():
    training = pd.DataFrame({"x": [1, 1, 1, 3, 3, 3, None, None], "zona": ["a"] * 4 + ["b", "b", None, None]})
    rows = Preparation.of(training).read(pd.DataFrame({"x": [None, 4], "zona": ["b", None]}))
    assert rows.inputs.tolist() == [[0, 1.5, -1, 1.5, -0.5], [2, -0.5, -1, -0.5, 1.5]]


@pytest.mark.parametrize(
    ("column", "values", "warning", "counts"),
    [
        ("x", [0.5, 1e4, -1e4], "«x» tiene 2 filas con un valor muy lejos", True),
        ("x", [3.0, np.nan, np.nan], "«x» tiene 2 filas con un faltante", False),
        ("zona", ["a", "nueva", "otra"], "«zona» tiene 2 filas con una categoría nueva", False),
        ("zona", ["a", None, None], "«zona» tiene 2 filas con un faltante", False),
    ],
)
def test_what_training_never_saw_is_marked_and_only_a_far_value_counts(column, values, warning, counts):
    table = pd.DataFrame({"x": np.linspace(0, 1, 40), "zona": ["a", "b"] * 20})
    preparation = Preparation.of(table)
    with pytest.warns(UserWarning, match=warning):
        rows = preparation.read(table[:3].assign(**{column: values}))
    assert not rows.strange[0].any() and (rows.strange[1:] == (table.columns == column)).all()
    assert (rows.unknown == (rows.strange[:, preparation.columns] & (not counts))).all()
    if counts:
        np.testing.assert_allclose(rows.inputs[:, 0], (np.array(values) - 0.5) / table["x"].std(ddof=0), atol=1e-9)


@pytest.mark.parametrize("tails", ["straight", "both"])
@pytest.mark.parametrize("filler", [0, 250.0, np.nan])
def test_the_amount_of_the_only_person_who_has_one_leaves_no_trace(filler, tails):
    first, second = (pd.DataFrame({"monto": [filler] * 200 + [amount]}) for amount in (48_213, 51_907))
    assert Preparation.of(first, tails=tails).to_json() == Preparation.of(second, tails=tails).to_json()


def test_examples_are_spread_like_the_training_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(7, 2, 4000), "zona": rng.choice(["a", "b"], 4000, p=[0.75, 0.25])})
    examples = Preparation.of(table).examples
    np.testing.assert_allclose(examples.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(examples.std(axis=0), [1, 0.866, 0.866], atol=0.02)


def test_only_a_long_tail_is_compressed():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"monto": rng.lognormal(5, 1.3, 500), "edad": rng.normal(40, 9, 500)})
    inputs = Preparation.of(table, tails="bent").read(table).inputs
    assert skew(table["monto"]) > 4 > 1 > skew(inputs[:, 0])
    np.testing.assert_array_equal(np.argsort(inputs[:, 0]), np.argsort(table["monto"]))
    np.testing.assert_allclose(inputs[:, 1], zscore(table["edad"]))
    np.testing.assert_allclose(Preparation.of(7 * table, tails="bent").read(7 * table).inputs, inputs)


def test_every_category_has_its_input_and_dates_are_refused():
    table = pd.DataFrame({"zona": [f"zona {n}" for n in range(45)] * 6})
    assert Preparation.of(table).read(table).inputs.shape == (270, 45)
    with pytest.raises(ValueError, match="«día» contiene fechas"):
        Preparation.of(table.assign(día="2024-01-31"))


@pytest.mark.parametrize("filler", [[], [np.nan] * 50], ids=["solos", "faltantes"])
@pytest.mark.parametrize("n_rows", [3, 11, 200])
def test_no_one_persons_number_is_kept(n_rows, filler):
    amounts = np.random.default_rng(n_rows).lognormal(20, 1, n_rows).round()
    part = vars(Preparation.of(pd.DataFrame({"monto": [*amounts, *filler]}), tails="bent").parts[0])
    stored = np.hstack([value for value in part.values() if value is not None])
    assert np.abs(stored[:, None] - amounts).min() > 10
