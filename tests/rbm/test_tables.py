"""La RBM con tablas: codificación, tipos, valores raros y columnas que no sirven."""

import itertools

import numpy as np
import pandas as pd
import pytest

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.rbm.encoding.encoder import learn_coding
from rbmlib.tables.schema import Column

ENCODINGS = pytest.mark.parametrize("encoding", ["auto", "minmax"])


def fitted(X, validation_split=0.2, **settings):
    machine = RestrictedBoltzmannMachine(**{"n_hidden": 5, "n_epochs": 3, "random_state": 0, **settings})
    machine.fit(X, validation_split, verbose=False)
    return machine


def test_each_kind_of_column_gets_its_units(mixed_table):
    machine = fitted(mixed_table)
    assert machine.encoder_.groups.n_levels.tolist() == [20, 8, 4, 2, 4, 2, 3, 2, 1, 1]
    labels = machine.encoder_.unit_labels()
    assert len(labels) == machine.model_.n_visible
    assert {"deuda ≤ 0", "hijos falta", "marca", "zona = añil", "aval = sí"} <= set(labels)


@ENCODINGS
def test_results_come_back_in_original_units_and_types(mixed_table, encoding):
    before = mixed_table.copy()
    machine = fitted(mixed_table, encoding=encoding)
    samples, rebuilt = machine.generate_samples(500, 5), machine.reconstruct(mixed_table)
    pd.testing.assert_frame_equal(mixed_table, before)
    pd.testing.assert_series_equal(samples.dtypes, mixed_table.dtypes)
    assert rebuilt.index.equals(mixed_table.index) and rebuilt.columns.equals(mixed_table.columns)
    for table in (samples, rebuilt):
        assert table["importe"].between(mixed_table["importe"].min(), mixed_table["importe"].max()).all()
        assert set(table["zona"].dropna()) <= {"norte", "sur", "añil"}
        assert table["nivel"].dtype == mixed_table["nivel"].dtype and table["activo"].dtype == bool
        assert (table["fija"] == 7).all() and table["vacía"].isna().all()
    assert samples["zona"].isna().mean() == pytest.approx(0.25, abs=0.12)
    assert samples["hijos"].isna().mean() == pytest.approx(0.25, abs=0.12)


def test_array_of_mixed_objects_matches_its_table(mixed_table):
    table = mixed_table[["importe", "deuda", "zona"]]
    from_array = fitted(table.to_numpy())
    np.testing.assert_array_equal(from_array.transform(table.to_numpy()), fitted(table).transform(table))
    assert isinstance(from_array.generate_samples(3, 2), np.ndarray)


@pytest.mark.parametrize("seed", range(20))
def test_encoding_then_decoding_keeps_the_distribution(seed):
    """Colas largas, enteros y masas puntuales abajo, en medio o arriba."""
    rng = np.random.default_rng(seed)
    values = rng.lognormal(5, rng.uniform(0.3, 2), 4000).round(2 * (seed % 2))
    mass, share = np.quantile(values, seed % 3 / 2, method="lower"), rng.uniform(0.25, 0.95)
    values[rng.random(4000) < share] = mass
    column = learn_coding(Column.of(pd.Series(values)), values, np.arange(4000), minmax=False)
    units, unseen = column.encode(values)
    decoded = column.values_at(column.shares(units).argmax(axis=1), rng.random(4000), rng)
    assert not unseen.any() and 2 <= column.n_levels[0] <= 20
    np.testing.assert_array_equal(column.encode(decoded)[0], units)
    np.testing.assert_array_equal(decoded == mass, values == mass)
    assert (decoded % 1 == 0).all() == (seed % 2 == 0)
    grid = np.quantile(values, np.linspace(0, 1, 50))[:, None]
    assert np.abs((decoded <= grid).mean(axis=1) - (values <= grid).mean(axis=1)).max() < 0.02
    # Hasta cuatro filas de un tramo cuentan como su valor repetido más cercano, para no delatarlas.
    assert column.estimate(units).mean() == pytest.approx(values.mean(), rel=1e-4)


def test_edges_come_from_training_rows_and_levels_from_all():
    values = np.append(np.linspace(0, 1, 50), [1e9, np.nan])
    column = learn_coding(Column.of(pd.Series(values)), values, np.arange(50), minmax=False)
    assert column.bounds == pytest.approx([2 / 49, 47 / 49])  # las medias de las cinco filas de cada extremo
    assert np.max(column.quantiles) <= 1 and column.missing


@pytest.mark.parametrize("seed", range(5))
def test_rare_values_are_accepted_wherever_the_split_puts_them(mixed_table, seed):
    mixed_table.loc[0, ["zona", "importe"]] = "rara", np.nan
    machine = fitted(mixed_table, 0.9, random_state=seed)
    assert np.isfinite(machine.log_likelihood(mixed_table)).all()


def test_likelihood_sums_to_one_over_all_rows(mixed_table):
    table = mixed_table[["zona", "aval", "hijos", "fija"]]
    every = pd.DataFrame(itertools.product(*(table[name].unique() for name in table)), columns=table.columns)
    assert np.exp(fitted(table).log_likelihood(every.astype(table.dtypes))).sum() == pytest.approx(1)


def test_columns_are_matched_by_name(mixed_table):
    machine = fitted(mixed_table)
    shuffled = mixed_table.iloc[:, ::-1].assign(otra=1)
    np.testing.assert_array_equal(machine.transform(shuffled), machine.transform(mixed_table))
    with pytest.raises(ValueError, match="Faltan columnas.*zona"):
        machine.transform(mixed_table.drop(columns="zona"))
    with pytest.raises(ValueError, match="«importe» debe ser numérica"):
        machine.transform(mixed_table.assign(importe="mucho"))


@pytest.mark.parametrize(
    ("name", "value"), [("zona", "este"), ("aval", "quizá"), ("aval", None), ("importe", np.nan), ("marca", 2)]
)
def test_unseen_value_is_never_taken_for_another(mixed_table, name, value):
    machine, row = fitted(mixed_table), mixed_table.iloc[[0]]
    new = row.assign(**{name: value})
    with pytest.warns(UserWarning, match=f"«{name}».*no vio"):
        features = machine.transform(new)
    known = machine.transform(row.iloc[[0] * len(mixed_table)].assign(**{name: mixed_table[name].to_numpy()}))
    assert np.abs(known - features).max(axis=1).min() > 1e-4
    assert machine.free_energy(new) == np.inf and machine.log_likelihood(new) == -np.inf


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.arange(1500)[::-1] + 70, "identificador"),
        (np.arange(1500.0), "identificador"),
        ([f"C{i}" for i in range(1500)], "identificador"),
        (pd.date_range("2020", periods=1500), "fechas"),
        (["2020-01-31", "2021-12-01"] * 750, "fechas"),
        (["31/01/2020", "1/12/21"] * 750, "fechas"),
        ([f"C{i % 1001}" for i in range(1500)], "1001 categorías"),
        ([*np.linspace(0, 1, 1499), "n/d"], "mezcla.*n/d"),
        (["31 ene 2024", "2 de mayo de 2023", "n/d"] * 500, "fechas"),
        (["12:30", "8:05:10"] * 750, "fechas"),
        ([f"0,{i % 90}" for i in range(1500)], "escritos como texto.*read_table"),
        (10**18 + np.arange(1500) % 7, "demasiado largos"),
        ([[1]] * 1500, "no son números ni texto"),
    ],
)
def test_unusable_column_is_named(values, cause):
    with pytest.raises(ValueError, match=f"«mala» .*{cause}"):
        fitted(pd.DataFrame({"buena": [0, 1] * 750, "mala": values}))


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical([*map(str, range(12)), "12+"] * 2),
        ["10-A-20", "11-B-21"] * 13,
        [f"{code:05}" for code in range(13)] * 2,
        np.array([np.True_, None] * 13),
    ],
)
def test_honest_categories_are_accepted(values):
    table = pd.DataFrame({"a": values})
    assert set(fitted(table).generate_samples(20, 2)["a"].dropna()) <= set(table["a"])


def test_nothing_is_silently_misread(mixed_table, tmp_path):
    machine = fitted(mixed_table[["importe", "deuda"]])
    with pytest.raises(ValueError, match="«importe».*fechas"):
        machine.transform(mixed_table.assign(importe=pd.Timestamp("1990")))
    with pytest.raises(ValueError, match="no coincide"):
        machine.save_model(tmp_path / "m", feature_names=["deuda", "otra"])
    assert fitted(np.ma.masked_equal([[-999], [3], [4]], -999)).encoder_.unit_labels()[-1] == "x1 falta"


def test_a_rare_amount_in_the_validation_rows_keeps_the_error_in_scale():
    table = pd.DataFrame({"mora": [5e6] + [0.0] * 19})
    assert all(fitted(table, 0.5, random_state=seed).reconstruction_error(table).model <= 1 for seed in range(6))


def test_minmax_takes_grey_pixels_that_were_always_off():
    machine = fitted(np.array([[0, 3], [0, 9], [0, 5]]), encoding="minmax")
    assert machine.free_energy([[7, 4]]) == machine.free_energy([[1, 4]]) != machine.free_energy([[0, 4]])


def test_too_many_units_and_repeated_names():
    with pytest.raises(ValueError, match="límite es 20000"):
        fitted(np.zeros((2, 20_001)))
    with pytest.raises(ValueError, match="«a» está repetido"):
        fitted(pd.DataFrame([[0, 1]], columns=["a", "a"]))


def test_grey_values_have_no_likelihood(mixed_table):
    with pytest.raises(ValueError, match="minmax"):
        fitted(mixed_table, encoding="minmax").log_likelihood(mixed_table)


@ENCODINGS
def test_reconstruction_error_and_baseline_follow_their_definition(mixed_table, encoding):
    table = mixed_table[["importe", "hijos"]].astype(float)
    machine = fitted(table, 0, encoding=encoding)
    low, high = np.transpose([coding.bounds for coding in machine.encoder_.codings])
    assert (table < low).sum().max() < 5 and (table > high).sum().max() < 5
    clipped = table.clip(low, high)
    guesses = machine.reconstruct(table), clipped.mean()
    expected = [np.nanmean(((clipped - guess) / (high - low)).to_numpy() ** 2) for guess in guesses]
    assert machine.reconstruction_error(table) == pytest.approx(expected)
    assert machine.history_["reconstruction_error"][-1] == pytest.approx(expected[0], rel=1e-4)
    assert machine.sparsity(table) == np.mean(machine.transform(table) < 0.1)


def test_text_counts_by_its_indicators(mixed_table):
    table = mixed_table[["nivel"]]
    machine, dummies = fitted(table), pd.get_dummies(table.astype(str)).to_numpy(float)
    errors = np.mean((dummies - machine.model_.reconstruct(dummies)) ** 2), dummies.var(axis=0).mean()
    assert machine.reconstruction_error(table) == pytest.approx(errors)


def test_the_validation_rows_are_those_that_the_history_measured(mixed_table):
    machine = fitted(table := mixed_table.dropna(axis=1).set_axis(np.arange(len(mixed_table))[::-1]))
    error = machine.reconstruction_error(table.iloc[machine.validation_rows_]).model
    assert len(machine.validation_rows_) == len(table) / 5 and machine.schema_.names == list(table)
    assert error == pytest.approx(machine.history_["val_reconstruction_error"][-1], rel=1e-4)
