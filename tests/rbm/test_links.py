"""La RBM conserva los vínculos fuertes de una tabla, y cumple sus reglas sin deformar nada."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import gamma

from rbmlib import RBM, RestrictedBoltzmannMachine
from rbmlib.datasets import load_credit
from rbmlib.errors import DataError
from rbmlib.numerics import softplus
from rbmlib.rbm import exact, likelihood
from rbmlib.rbm.groups import Groups
from rbmlib.rbm.prior import cauchy_decay


def fitted(X, **settings):
    machine = RestrictedBoltzmannMachine(random_state=0, **settings)
    machine.fit(X, verbose=False)
    return machine


def quick(X, **settings):
    return fitted(X, n_hidden=4, n_epochs=2, **settings)


def addresses(seed=0, n_rows=600):
    """Cuarenta municipios, cinco por región. El clima también depende del municipio, pero no de la región."""
    rng = np.random.default_rng(seed)
    town = rng.integers(40, size=n_rows)
    table = pd.DataFrame({"región": [f"r{k // 5}" for k in town], "clima": town % 3})
    return table.assign(municipio=[f"m{k}" for k in town], edad=rng.integers(18, 80, n_rows))


def misplaced(table):
    table = table.dropna()
    town = table["municipio"].str[1:].astype(int)
    return ((table["región"].str[1:].astype(int) != town // 5) | (table["clima"] != town % 3)).sum()


def graded_loans(seed):
    """Cada una de treinta calificaciones fija la tasa, salvo una décima."""
    rng = np.random.default_rng(seed)
    grade = rng.binomial(29, rng.beta(2, 3, 1000))
    table = pd.DataFrame({"grado": [f"g{k:02}" for k in grade], "tasa": rng.normal(5 + 0.7 * grade, 0.1).round(2)})
    return table.assign(monto=rng.lognormal(9, 0.6, 1000).round(-2), plazo=rng.choice([36, 60], 1000))


@pytest.fixture(scope="module")
def credit():
    table = load_credit()
    return fitted(table, n_epochs=20), table


def test_the_decay_is_the_expected_precision_of_a_mixture_of_normals():
    U = np.random.default_rng(0).normal(size=(5, 2)) * [0.1, 3]
    decay = cauchy_decay(U, Groups([4, 2]), n_rows=10)
    for units in (slice(0, 4), slice(4, 5)):
        for j, square in enumerate((U[units] ** 2).sum(axis=0)):
            # La Cauchy de escala s es una normal cuya precisión sigue una gamma de forma ½ y tasa s² / 2.
            def joint(alpha, power, square=square):
                return alpha ** (power + 0.5) * np.exp(-alpha * square / 2) * gamma.pdf(alpha, 0.5, scale=2 / 0.75)

            precision = quad(joint, 0, np.inf, args=(1,))[0] / quad(joint, 0, np.inf, args=(0,))[0]
            np.testing.assert_allclose(10 * decay[units, j], precision, rtol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"weighted": False}, {"encoding": "minmax"}], ids=str)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_no_town_lands_in_another_region_however_bad_the_model(settings, gaps):
    rng = np.random.default_rng(1)
    table = addresses().astype({"clima": "category" if "encoding" in settings else int})
    quick(table.mask(rng.random(table.shape) < gaps), **settings).save_model(file := io.BytesIO())
    machine = RestrictedBoltzmannMachine.load_model(file)
    rows = machine.generate_samples(2000, 2)
    assert misplaced(rows) == 0 and rows["municipio"].nunique() == 40
    assert (machine.generate_samples(50, 2, given={"municipio": "m17"})["región"].dropna() == "r3").all()
    inside = machine.generate_samples(300, 2, given={"región": "r1"})
    assert misplaced(inside) == 0 and inside["municipio"].nunique() == 5
    holes = addresses(2, 200).mask(rng.random((200, 4)) < 0.4)
    for filled in (machine.impute(holes), *machine.impute(holes, n_draws=1)):
        assert filled.notna().all(axis=None) and misplaced(filled) == 0
    with pytest.raises(DataError, match="«municipio» determina «región»"):
        machine.generate_samples(5, given={"municipio": "m17", "región": "r0"})


def test_a_town_and_a_branch_agree_on_the_region_that_both_determine():
    rng, table = np.random.default_rng(3), addresses()
    table["sucursal"] = table["región"] + rng.choice(["a", "b", "c"], len(table))
    machine = quick(table)
    holes = table[:200].mask(rng.random((200, 5)) < 0.5)
    for rows in (machine.generate_samples(2000, 2), machine.impute(holes), *machine.impute(holes, n_draws=1)):
        assert misplaced(rows) == 0 and (rows["sucursal"].str[:2] == rows["región"]).all()


@pytest.mark.slow
def test_a_grade_fixes_its_rate():
    train, test = graded_loans(0), graded_loans(1)
    machine = fitted(train)
    rows = machine.generate_samples(5000)
    assert ((rows["tasa"] - 5 - 0.7 * rows["grado"].str[1:].astype(int)).abs() > 2).mean() <= 0.04
    test = test[test["grado"].isin(train["grado"])]
    errors = machine.impute(test.assign(tasa=np.nan))["tasa"] - test["tasa"]
    assert np.sqrt((errors**2).mean()) <= 0.12 * test["tasa"].std()


@pytest.mark.slow
@pytest.mark.xfail(strict=True, reason="Donde casi todo falta, la RBM no extrapola la recta: da cerca de 0.6.")
def test_drawn_tables_keep_a_slope_when_the_high_values_are_missing():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 500))
    y = rng.normal(0.8 * x, 0.6)
    table = pd.DataFrame({"x": x, "z": z, "y": np.where(rng.random(500) < 1 / (1 + np.exp(0.5 - 1.5 * x)), np.nan, y)})
    assert np.mean([np.polyfit(x, rows["y"], 1)[0] for rows in fitted(table).impute(table, n_draws=10)]) >= 0.7


@pytest.mark.parametrize("amount", [2500, 3000, 4000, 5000])
def test_a_large_loan_does_not_pile_up_on_its_price(credit, amount):
    prices = credit[0].generate_samples(500, 20, given={"monto": amount})["precio"]
    assert prices.min() >= amount and (prices == amount).mean() <= 0.15 and prices.nunique() > 50


def test_the_filled_price_of_a_large_loan_is_as_high_as_the_real_one(credit):
    machine, table = credit
    large = table[table["monto"] >= 2500]
    holes = large.assign(precio=np.nan)
    for filled in (machine.impute(holes), pd.concat(machine.impute(holes, n_draws=5))):
        assert filled["precio"].mean() == pytest.approx(large["precio"].mean(), rel=0.15)
        assert (filled["precio"] >= filled["monto"]).all() and (filled["precio"] == filled["monto"]).mean() < 0.1


def test_a_cell_between_two_close_ones_stays_strictly_between_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(0, 100, (300, 1)) + rng.random((300, 3)).cumsum(axis=1), columns=["a", "b", "c"])
    machine, holes = quick(table), table.assign(b=np.nan)
    for filled in (machine.impute(holes), *machine.impute(holes, n_draws=1)):
        assert filled.eval("a <= b <= c").all() and filled.eval("a < b < c").mean() > 0.95


def test_filled_cells_are_values_that_the_column_can_hold():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "hijos": pd.array(rng.poisson(1.4, 600), "Int64"),
            "visitas": rng.poisson(30, 600),
            "plazo": rng.choice([6, 9, 12, 18, 24, 36, 48, 60, 84, 120, 180, 240], 600),
            "impago": rng.integers(2, size=600),
            "cuota": 50 * rng.integers(1, 900, 600),
        }
    )
    holes = table.mask(rng.random(table.shape) < 0.3)
    filled = quick(table).impute(holes)
    assert filled.dtypes.equals(holes.dtypes) and (filled % [1, 1, 1, 1, 50] == 0).all(axis=None)
    assert all(filled[name].isin(table[name]).all() for name in ("hijos", "plazo", "impago"))


def test_given_takes_every_extreme_that_fit_saw_and_nothing_far_from_them(credit):
    machine, table = credit
    for name in ("edad", "ingresos", "activos", "precio"):
        for value in table[name].agg(["min", "max"]):
            assert (machine.generate_samples(20, 2, given={name: value})[name] == value).all()
        for value in (table[name].min() - 10, 1.1 * table[name].max()):
            with pytest.raises(DataError, match=f"solo vio valores de «{name}» entre") as refusal:
                machine.generate_samples(5, given={name: value})
            assert refusal.value.column == name


def test_an_impossible_row_does_not_stop_its_batch(credit):
    machine, table = credit
    batch = table[:20].astype({"empleo": object})
    before = machine.log_likelihood(batch)
    batch.loc[:4, "empleo"] = "astronauta"
    np.testing.assert_array_equal(machine.log_likelihood(batch), [*[-np.inf] * 5, *before[5:]])


class OtherFrame:
    """Lo que usa rbmlib de una tabla de polars."""

    def __init__(self, table):
        self.columns = list(table)
        self.table = table

    def __getitem__(self, name):
        return self.table[name].to_numpy()

    def __array__(self, dtype=None, copy=None):
        return self.table.to_numpy()


def test_a_frame_of_another_library_is_read_by_name():
    table = addresses()
    backwards = OtherFrame(table.iloc[:, ::-1])
    for machine in (quick(table), quick(OtherFrame(table))):
        np.testing.assert_array_equal(machine.transform(backwards), machine.transform(table))
        assert machine.impute(OtherFrame(table.assign(región=None).iloc[:, ::-1]))["región"].eq(table["región"]).all()
        with pytest.raises(DataError, match="Faltan columnas.*edad"):
            machine.transform(OtherFrame(table.rename(columns={"edad": "años"})))


def test_names_with_two_rows_each_are_refused():
    table = pd.DataFrame({"nombre": [f"Persona {i}" for i in range(100)] * 2, "impago": [0, 1] * 100})
    with pytest.raises(DataError, match="«nombre» parece un identificador"):
        quick(table)


@pytest.mark.parametrize("n_rows", [6, 12, 15])
def test_a_tiny_table_keeps_its_spread(n_rows):
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 10, (n_rows, 32)).round(3))
    table["grupo"] = np.resize(["a", "b", "c"], n_rows)
    ratios = quick(table).generate_samples(300, 2).std(numeric_only=True) / table.std(numeric_only=True)
    assert ratios.min() > 0.1 and 0.5 < ratios.median() < 1.3


class Gaussian(RBM):
    """Unidades visibles normales, de varianza 1."""

    def free_energy(self, v):
        return ((v - self.a) ** 2).sum(axis=-1) / 2 - softplus(self.b + v @ self.W).sum(axis=-1)


class CompleteGaussian(Gaussian):
    n_levels = np.array([np.inf])

    def hidden_free_energy(self, h):
        shift = h @ self.W.T
        return -(h @ self.b) - (shift * self.a + shift**2 / 2 + np.log(2 * np.pi) / 2).sum(axis=-1)


@pytest.mark.parametrize("n_hidden", [1, 3])
def test_other_visible_units_get_their_true_z_or_a_refusal(n_hidden):
    rng = np.random.default_rng(0)
    parameters = rng.normal(size=(1, n_hidden)), rng.normal(size=1), rng.normal(size=n_hidden)
    rbm = Gaussian(*parameters)
    for compute in (
        likelihood.log_partition,
        exact.visible_distribution,
        lambda rbm: likelihood.pseudo_log_likelihood(rbm, np.ones((1, 1))),
        lambda rbm: likelihood.annealed_log_partition(rbm, np.zeros(1), rng, 2),
    ):
        with pytest.raises(NotImplementedError, match="hidden_free_energy"):
            compute(rbm)
    z = quad(lambda v: np.exp(-rbm.free_energy(np.array([v]))), -30, 30)[0]
    assert likelihood.log_partition(CompleteGaussian(*parameters)) == pytest.approx(np.log(z))
