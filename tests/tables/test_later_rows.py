"""Las mismas filas dan lo mismo en todos los modelos, lleguen con el tipo y en el orden que lleguen."""

import io
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbmlib import BayesianNeuralNetwork, BayesianRegularizedNetwork, RBMFeatures, RestrictedBoltzmannMachine
from rbmlib.fidelity import fidelity
from rbmlib.tables.preparation import Preparation

pytestmark = pytest.mark.filterwarnings("error:La columna", "ignore:El muestreo no convergió", "ignore:α y β")
RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(
    {"tasa": RNG.choice([0.1, 0.3, 0.7], 200), "dti": RNG.random(200).round(2), "importe": RNG.lognormal(3, 1, 200)}
)
Y = (NUMBERS["dti"] > 0.5).astype(int)


def table_readers(X):
    """Todo lo que lee una tabla con texto, ya ajustado con X."""
    features = RBMFeatures(n_hidden=4, n_epochs=2, random_state=0).fit(X)
    features.machine_.save_model(file := io.BytesIO())
    rbm = RestrictedBoltzmannMachine.load_model(file)
    return [
        features.transform,
        lambda table: Preparation.of(X).read(table).inputs,
        *(getattr(rbm, name) for name in ("transform", "free_energy", "log_likelihood", "reconstruction_error")),
        rbm.encoder_.encode,
        lambda table: rbm.reconstruct(table).select_dtypes("number"),
        lambda table: fidelity(table, X).marginals,
    ]


def number_readers(X):
    network = BayesianNeuralNetwork(2, n_steps=10, random_state=0, verbose=False).fit(X, Y)
    network.save_model(file := io.BytesIO())
    loaded, regression = BayesianNeuralNetwork.load_model(file), BayesianRegularizedNetwork(1, random_state=0).fit(X, Y)
    return [
        network.predict,
        network.uncertainty,
        network.predict_proba_samples,
        loaded.predict_proba,
        regression.predict,
    ]


def assert_same(readers, first, second, tolerance=1e-5):
    for reader in readers:
        np.testing.assert_allclose(reader(second), reader(first), rtol=tolerance, atol=tolerance)


CHANGES = {
    "float32": lambda table: table.astype("float32"),
    "Float32": lambda table: table.astype("Float32"),
    "Float64": lambda table: table.astype("Float64"),
    "ensanchado": lambda table: table.astype("float32").astype(float),
    "Decimal": lambda table: table.map(lambda x: Decimal(str(x))),
    "csv": lambda table: pd.read_csv(io.StringIO(table.to_csv(index=False, float_format="%.15g"))),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_another_float_type_in_either_direction(change):
    changed = CHANGES[change](NUMBERS)
    assert_same(table_readers(NUMBERS) + number_readers(NUMBERS), NUMBERS, changed)
    assert_same(table_readers(changed) + number_readers(changed), changed, NUMBERS)


def test_half_precision_in_either_direction():
    wide = NUMBERS[["tasa", "dti"]].assign(dti=NUMBERS["dti"].round(1) + 0.03)
    half = wide.astype("float16")
    assert_same(table_readers(wide), wide, half, 1e-3)
    assert_same(table_readers(half), half, wide, 1e-3)


@pytest.mark.parametrize("n_codes", [4, 20])
def test_codes_as_text_and_as_numbers_in_either_direction(n_codes):
    text = pd.DataFrame({"cp": [*(f"{8001 + 7 * i:05}" for i in range(n_codes)), None] * 20})
    numbers = pd.read_csv(io.StringIO(text.to_csv(index=False)))
    assert_same(table_readers(text), text, numbers)
    assert_same(table_readers(text), text, numbers.astype("Int64"))
    assert_same(table_readers(numbers), numbers, text)


def test_text_in_a_numeric_column_is_refused_everywhere():
    text = NUMBERS.assign(importe=[f"1.{250 + i}" for i in range(200)])
    fits = [lambda X: BayesianNeuralNetwork().fit(X, Y), lambda X: BayesianRegularizedNetwork().fit(X, Y)]
    for reader in [*table_readers(NUMBERS), *number_readers(NUMBERS), *fits, RBMFeatures().fit]:
        with pytest.raises(ValueError, match="«importe».*«1.250»"):
            reader(text)
    with pytest.raises(ValueError, match="«y».*«1.250»"):
        BayesianRegularizedNetwork().fit(NUMBERS, text["importe"])


def test_an_infinite_value_is_named_everywhere():
    table = NUMBERS[["dti", "importe"]]
    for reader in table_readers(table) + number_readers(table):
        with pytest.raises(ValueError, match="«dti» tiene valores infinitos"):
            reader(table.assign(dti=np.inf))


@pytest.mark.parametrize(
    "names",
    [
        ["a", "b", "c"],
        [2023, 2024, 2025],
        [2, 0, 1],
        ["a", 2024, 0.5],
        pd.MultiIndex.from_product([["saldo"], [1, 2, 3]]),
        pd.date_range("2024", periods=3),
    ],
    ids=["texto", "años", "posiciones", "mezcla", "dos niveles", "fechas"],
)
@pytest.mark.slow
def test_columns_are_matched_by_any_name(names):
    table = NUMBERS.set_axis(names, axis=1)
    readers = table_readers(table) + number_readers(table)
    assert_same(readers, table, table.iloc[:, ::-1], 1e-12)
    assert_same(readers, table, table.set_axis(list(map(str, table.columns.tolist())), axis=1).iloc[:, ::-1], 1e-12)
    for reader in readers:
        with pytest.raises(ValueError, match="columnas"):
            reader(table.iloc[:, :2].set_axis(["x", "y"], axis=1).assign(z=1))


def test_a_missing_text_stays_missing_in_any_pandas():
    """Con pandas 2, ``astype("str")`` escribe «nan»; el archivo viene de pandas 3, que llama «str» al texto."""
    rbm = RestrictedBoltzmannMachine.load_model(Path(__file__).parents[1] / "saved_models" / "v1_rbm_tipos.npz")
    zone = rbm.generate_samples(200, 2)["zona"]
    assert set(zone.dropna()) == {"05001", "08001"} and zone.isna().any()
