"""``given``, ``where`` e ``impute``, contra la enumeración de todas las filas de un modelo pequeño."""

import itertools

import numpy as np
import pandas as pd
import pytest

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.datasets import bars_and_stripes, load_credit
from rbmlib.rbm.encoding.choosing import Chooser


def fitted(X, **settings):
    machine = RestrictedBoltzmannMachine(**{"n_hidden": 6, "n_epochs": 3, "random_state": 0, **settings})
    machine.fit(X, verbose=False)
    return machine


@pytest.fixture(scope="module", params=[True, False], ids=["pesos", "PCD"])
def small(request):
    """Un modelo, todas sus filas posibles y la probabilidad de cada una."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(600, 1)) + rng.normal(0, 0.7, (600, 4))
    table = pd.DataFrame(
        {
            "zona": np.take(["norte", "centro", "sur"], np.digitize(z[:, 0], [-0.5, 0.7])),
            "hijos": np.where(rng.random(600) < 0.2, np.nan, np.digitize(z[:, 1], [0, 1])),
            "plazo": 12 * (1 + np.digitize(z[:, 2], [-1, 0, 1])),
            "impago": (z[:, 3] > 0.5).astype(int),
            "fija": "sí",
        }
    )
    machine = fitted(table, n_epochs=60, weighted=request.param)
    rows = pd.DataFrame(itertools.product(*(table[name].unique() for name in table)), columns=table.columns)
    return machine, rows, pd.Series(np.exp(machine.log_likelihood(rows)))


@pytest.fixture(scope="module")
def credit():
    table = load_credit()[:1200]
    return fitted(table), table


def distance(sample, rows, p):
    """La variación total entre una muestra y la distribución proporcional a p."""
    keys = [table[rows.columns].astype(rows.dtypes).map(str).sum(axis=1) for table in (sample, rows)]
    return keys[0].value_counts(normalize=True).sub((p / p.sum()).set_axis(keys[1]), fill_value=0).abs().sum() / 2


@pytest.mark.parametrize(
    ("options", "event"),
    [
        ({}, "plazo > 0"),
        ({"given": {"impago": 1}}, "impago == 1"),
        ({"given": {"impago": 0, "zona": "sur"}}, "impago == 0 and zona == 'sur'"),
        ({"given": {"hijos": None}}, "hijos != hijos"),
        ({"where": lambda t: t.plazo <= 24}, "plazo <= 24"),
        ({"given": {"zona": "norte"}, "where": lambda t: t.hijos > 0}, "zona == 'norte' and hijos > 0"),
    ],
)
def test_generated_rows_follow_the_exact_conditional(small, options, event):
    machine, rows, p = small
    sample = machine.generate_samples(12_000, 20, **options)
    assert sample.index.equals(pd.RangeIndex(12_000)) and sample.eval(event).all()
    assert distance(sample, rows, p * rows.eval(event)) < 0.04


@pytest.mark.parametrize("hidden", [["plazo"], ["hijos"], ["impago"], ["hijos", "plazo", "zona", "fija"]], ids=str)
def test_impute_gives_the_exact_mean_mode_and_distribution(small, hidden):
    machine, rows, p = small
    row = pd.DataFrame({"zona": ["sur"], "hijos": 2.0, "plazo": 36, "impago": 1, "fija": "sí"})
    known = row.columns.difference(hidden)
    p = p * (rows[known] == row.loc[0, known]).all(axis=1) * rows["hijos"].notna()
    row[hidden] = np.nan
    filled = machine.impute(row).iloc[0]
    for name in hidden:
        if name in ("zona", "fija"):
            assert filled[name] == p.groupby(rows[name]).sum().idxmax()
        else:
            mean = (p * rows[name]).sum() / p.sum()
            assert filled[name] == min(rows[name].dropna(), key=lambda level: abs(level - mean))
    assert distance(pd.concat(machine.impute(row.iloc[[0] * 2000], n_draws=2)), rows, p) < 0.04


@pytest.mark.parametrize(("hidden", "tolerance"), [(["plazo"], 1e-5), (["hijos", "plazo", "zona"], 0.02)], ids=str)
def test_the_probabilities_behind_a_filled_cell_are_the_exact_ones(small, hidden, tolerance, monkeypatch):
    machine, rows, p = small
    row = pd.DataFrame({"zona": ["sur"], "hijos": 2.0, "plazo": 36, "impago": 1, "fija": "sí"})
    known = row.columns.difference(hidden)
    p = p * (rows[known] == row.loc[0, known]).all(axis=1) * rows["hijos"].notna()
    used, expect = [], Chooser.expect
    monkeypatch.setattr(Chooser, "expect", lambda chooser: used.extend(chooser.probabilities) or expect(chooser))
    machine.impute(row.assign(**dict.fromkeys(hidden, np.nan)))
    assert used[2] @ [12, 24, 36, 48] == pytest.approx((p * rows["plazo"]).sum() / p.sum(), rel=tolerance)


def test_only_missing_cells_change(mixed_table):
    machine = fitted(mixed_table)
    holes = mixed_table.astype({"activo": "boolean"}).mask(np.random.default_rng(0).random(mixed_table.shape) < 0.2)
    holes = holes.iloc[:, ::-1].assign(otra=None).set_axis([7] * len(holes))
    before = holes.copy()
    for filled in (machine.impute(holes), *machine.impute(holes, n_draws=2)):
        assert filled.columns[filled.isna().any()].tolist() == ["vacía", "otra"]
        assert filled.dtypes.equals(holes.dtypes)
        pd.testing.assert_frame_equal(filled.mask(holes.isna().to_numpy()), holes, check_dtype=False, check_exact=True)
    assert filled["hijos"].dtype == "Int64" and holes.equals(before)
    assert machine.impute(holes).equals(machine.impute(holes))


@pytest.mark.parametrize("encoding", ["auto", "minmax"])
def test_arrays_are_filled_and_conditioned_by_position(encoding):
    X = bars_and_stripes(3)
    machine, holes = fitted(X, encoding=encoding), np.where(np.eye(14, 9), np.nan, X)
    assert np.isin(machine.impute(holes, n_draws=1)[0], (0, 1)).all()
    filled = machine.impute(holes)
    assert np.isin(filled, (0, 1)).all() and (filled == X)[~np.isnan(holes)].all()
    np.testing.assert_array_equal(machine.impute(X), X)
    rows = machine.generate_samples(30, 3, given={0: 1}, where=lambda v: v[:, 1] == 0)
    assert rows.shape == (30, 9) and (rows[:, :2] == [1, 0]).all()
    for missing in (lambda v: v["x"] == 0, lambda v: v[:, 9] == 0):
        with pytest.raises(ValueError, match="que las filas no tienen"):
            machine.generate_samples(30, 3, where=missing)


def test_an_unseen_level_stays_and_counts_as_unknown(small):
    machine, rows, _ = small
    with pytest.warns(UserWarning, match="«zona».*no vio"):
        filled = machine.impute(rows[:1].assign(zona="luna", plazo=np.nan))
    assert filled["zona"][0] == "luna"
    assert filled["plazo"][0] == machine.impute(rows[:1].assign(zona=None, plazo=np.nan))["plazo"][0]


@pytest.mark.parametrize("given", [{"monto": 1234}, {"monto": 3500}, {"precio": 333.5}, {"precio": 700, "plazo": 36}])
def test_given_values_come_back_exactly_and_the_rules_hold(credit, given):
    machine, _ = credit
    rows = machine.generate_samples(200, 5, given=given)
    assert all((rows[name] == value).all() for name, value in given.items())
    assert not any((rows[a] > rows[b]).any() for a, b in machine.rules_)


def test_filled_cells_obey_the_rules_and_known_ones_may_break_them(credit):
    machine, table = credit
    holes = table[:300].mask(np.random.default_rng(0).random((300, 14)) < 0.3)
    holes.loc[0, ["monto", "precio", "edad"]] = 900, 800, np.nan
    for filled in (machine.impute(holes), *machine.impute(holes, n_draws=1)):
        assert filled.loc[0, ["monto", "precio"]].tolist() == [900, 800] and filled.notna().all(axis=None)
        assert not any((filled[a] > filled[b])[1:].any() for a, b in machine.rules_)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"given": {"sueldo": 1}}, "no tiene la columna «sueldo»"),
        ({"given": {"empleo": "astronauta"}}, "«empleo».*«astronauta»"),
        ({"given": {"impago": 2}}, "«impago».*no vio"),
        ({"given": {"edad": None}}, "«edad».*faltante"),
        ({"given": {"edad": "joven"}}, "«edad» debe ser numérica"),
        ({"given": {"edad": np.inf}}, "infinitos"),
        ({"given": {"edad": [20, 30]}}, "un solo valor"),
        ({"given": {"monto": 900, "precio": 800}}, "«monto» nunca supera a «precio»"),
        ({"given": {"precio": -5}}, "«precio» entre 1[0-9]0 y 1?[0-9]+00, y se pide -5"),
        ({"given": {"edad": 500}}, "«edad» entre 1[89] y 6[0-9]"),
        ({"given": {"monto": 50_000}}, "solo vio valores de «monto»"),
        ({"given": "impago"}, "diccionario"),
        ({"where": "edad > 3"}, "función"),
        ({"where": lambda t: t.sueldo > 0}, "sueldo"),
        ({"where": lambda t: t.edad}, "valor lógico por fila"),
        ({"where": lambda t: t.edad < 0}, "imposible o demasiado rara"),
    ],
)
def test_a_condition_that_cannot_be_met_is_named(credit, options, cause):
    with pytest.raises(ValueError, match=cause):
        credit[0].generate_samples(10**6, 2, **options)
