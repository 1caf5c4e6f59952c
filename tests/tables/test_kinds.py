"""Se reconocen los identificadores y las fechas, y no se confunden con ciudades ni con importes."""

import itertools

import numpy as np
import pandas as pd
import pytest

from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor, BayesianRegularizedNetwork, RBMFeatures
from rbmlib.datasets import load_credit, simulate_mortgages
from rbmlib.tables.kinds import find_flaw

NAMES = [f"Persona {i}" for i in range(300)]
CITIES = [f"Ciudad {i}" for i in range(50)]
DAYS = pd.date_range("2018-12-20", periods=300, freq="3D")
SERIALS = (DAYS - pd.Timestamp("1899-12-30")).days


def flaw(values, name="a", dtype=None):
    found = find_flaw(pd.Series(values, name=name, dtype=dtype))
    return found and found.kind


def digits(layout):
    return DAYS.strftime(layout).astype("int64").tolist()


IDENTIFIERS = {
    "uno repetido": NAMES[:299] + NAMES[:1],
    "un tercio repetido": NAMES[:200] + NAMES[:100],
    "casi todos faltan": NAMES[:15] + NAMES[:1] + [None] * 284,
    "con relleno": NAMES[:90] + ["sin nombre"] * 150 + ["no informa"] * 60,
    "tabla mínima": NAMES[:8],
    "tabla corta": NAMES[:18] + NAMES[:2],
    "dos filas por persona": NAMES[:100] * 2,
    "cuatro filas por persona": NAMES * 4,
    "pocas personas con tres filas": NAMES[:30] * 3,
    "algún cliente habitual": NAMES[:100] * 2 + NAMES[:10] * 9,
    "correos": [f"p{i}@ejemplo.org" for i in range(100)] * 3,
    "pocos correos": [f"p{i}@ejemplo.org" for i in range(3)] + ["no tiene"] * 200,
    "teléfonos": [f"+57 (300) 555-{i:04}" for i in range(40)] * 2,
    "documentos": [f"{70_000_000 + 7919 * i}-K" for i in range(40)] * 2,
}


@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
@pytest.mark.parametrize("case", IDENTIFIERS)
def test_nearly_one_value_a_row_is_an_identifier(case, dtype):
    assert flaw(IDENTIFIERS[case], dtype=dtype) == "identifier"


@pytest.mark.parametrize("dtype", [int, float, "Int64", "category"])
def test_row_numbers_with_a_few_gaps_and_repeats(dtype):
    assert flaw([*range(1, 140), *range(150, 301), 7, 9], dtype=dtype) == (
        "identifier" if dtype == "category" else "counter"
    )


@pytest.mark.parametrize(
    ("n_rows", "exponent"), [(100, 1), (100, 2), (100, 8), *itertools.product([200, 5000], [0, 1, 2, 8])]
)
def test_fifty_cities_pass(n_rows, exponent):
    rng, weights = np.random.default_rng(0), np.arange(1.0, 51) ** -exponent
    for _ in range(10):
        cities = [*CITIES, *rng.choice(CITIES, n_rows - 50, p=weights / weights.sum())]
        assert flaw(cities) is None and flaw(cities, dtype="category") is None
        assert flaw(np.where(rng.random(n_rows) < 0.15, None, cities)) is None


def test_many_categories_that_repeat_pass():
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, 1001)
    for codes in (
        np.arange(400) % 50,
        np.arange(5000) % 1000,
        rng.integers(1000, size=6000),
        rng.choice(1000, 2000, p=weights / sum(weights)),
    ):
        assert flaw([f"m{code}" for code in codes]) is None
    assert flaw([f"{7_701_234_000_000 + 37 * i}" for i in range(20)] * 10) is None  # códigos de barras


@pytest.mark.parametrize("layout", ["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m", "%Y%m%d0930", "%Y%m%d093059"])
def test_dates_written_as_digits(layout):
    dates = digits(layout)
    for values in (dates, [*dates, np.nan], [0, 99991231, *dates], DAYS.strftime(layout), dates[:1] * 9):
        assert flaw(values) == "date"


@pytest.mark.parametrize("name", ["fecha", "Fecha de alta", "FEC_NAC", "fechaAlta", "start_date"])
def test_serial_dates_are_known_by_their_name(name):
    assert flaw(SERIALS, name) == flaw(SERIALS + 0.25, name) == flaw(digits("%y%m%d"), name) == "date"
    assert flaw(DAYS.month, name) is None and flaw(DAYS.year, name) is None


@pytest.mark.parametrize("name", ["salario", "saldo a la fecha", "fecundidad", "update"])
def test_amounts_that_look_like_serial_dates_pass(name):
    assert flaw(SERIALS, name) is None


@pytest.mark.parametrize("seed", range(10))
def test_amounts_and_codes_in_the_range_of_dates_pass(seed):
    rng = np.random.default_rng(seed)
    for low, high in ((190_000, 210_000), (19_000_000, 21_000_000), (1_000_000, 31_000_000)):
        for step in (1, 100, 1000):
            assert flaw(rng.integers(low, high, rng.integers(5, 500)) // step * step) is None
    assert flaw([1_012_000, 1_022_000] * 9) is None and flaw([110111, 110221, 200001, 50001] * 9) is None


def test_an_infinite_value_spoils_only_its_column():
    assert flaw([1, np.inf, 2]) == "unreadable"


def test_the_shipped_tables_have_no_flaw():
    for table in (load_credit(), simulate_mortgages(2000), load_credit()[:20], simulate_mortgages(20)):
        assert not any(find_flaw(cells) for _, cells in table.items())


@pytest.mark.parametrize(
    "fit",
    [
        RBMFeatures().fit,
        BayesianNeuralNetwork().fit,
        BayesianRegularizedNetwork().fit,
        BayesianNeuralRegressor().fit,
    ],
)
def test_every_model_refuses_a_date_in_digits(fit):
    with pytest.raises(ValueError, match="«alta» contiene fechas"):
        fit(pd.DataFrame({"alta": digits("%Y%m%d")}), np.arange(300) % 2)


def test_an_amount_to_date_is_not_a_date():
    assert flaw([43_496, 51_250, 38_900] * 9, "paid_to_date") is None
    assert flaw([43_496, 43_250, 43_900] * 9, "due_date") == "date"
