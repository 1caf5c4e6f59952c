"""Con los ajustes por defecto, la RBM respeta los bloques, las reglas, las rejillas y las colas de una tabla."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm, truncnorm
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.datasets import load_credit
from rbmlib.fidelity import fidelity, gaussian_copula
from rbmlib.rbm.copula import conditional_normal, draw_ranks, rank_correlation, truncated_normal


def fitted(X, **settings):
    machine = RestrictedBoltzmannMachine(random_state=0, **settings)
    machine.fit(X, verbose=False)
    return machine


def quick(X):
    return fitted(X, n_hidden=4, n_epochs=2)


@pytest.fixture(scope="module")
def credit():
    table = load_credit().sample(frac=1, random_state=0)
    return fitted(table[:3117]), table[:3117], table[3117:]


@pytest.mark.parametrize("n_questions", [3, 12])
@pytest.mark.slow
def test_those_who_skip_a_section_keep_their_share(n_questions):
    rng = np.random.default_rng(1)
    works = rng.random(2000) < 0.7
    answers = pd.DataFrame(rng.integers(1, 6, (2000, n_questions))).add_prefix("p").where(pd.Series(works), axis=0)
    table = answers.assign(trabaja=works)
    machine = fitted(table[:1000])
    rows, truth = machine.generate_samples(20_000), np.where(works, np.log(0.7 / 5**n_questions), np.log(0.3))
    assert rows["trabaja"].mean() == pytest.approx(works[:1000].mean(), abs=0.06)
    assert (rows["p0"].notna() == rows["trabaja"]).mean() > 0.98
    for block in (works[1000:], ~works[1000:]):
        assert abs((machine.log_likelihood(table[1000:]) - truth[1000:])[block].mean()) < 1
    assert machine.generate_samples(300, given={"trabaja": False})["p1"].isna().mean() > 0.95


@pytest.mark.slow
def test_persons_and_firms_keep_their_share_and_their_amounts():
    rng = np.random.default_rng(1)
    firm = rng.random(1000) < 0.2
    table = pd.DataFrame(rng.lognormal(7 + 4 * firm[:, None], 0.5, (1000, 15))).add_prefix("x").assign(empresa=firm)
    machine = fitted(table)
    assert machine.generate_samples(2000)["empresa"].mean() == pytest.approx(firm.mean(), abs=0.06)
    assert (machine.generate_samples(300, given={"x0": 60_000})["x1"] > 8000).mean() > 0.85
    assert (machine.impute(table.assign(empresa=None))["empresa"] == firm).all()


@pytest.mark.slow
def test_a_short_wide_table_keeps_its_marginals():
    table = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    assert fidelity(fitted(table[:398]).generate_samples(1000), table[398:]).marginals <= 0.1


@pytest.mark.slow
def test_credit_rows_obey_its_rules_and_terms_and_beat_the_copula(credit):
    machine, train, test = credit
    rows = machine.generate_samples(len(test))
    assert ("monto", "precio") in machine.rules_ and ("precio", "monto") not in machine.rules_
    assert (rows["monto"] <= rows["precio"]).all() and set(rows["plazo"]) <= set(train["plazo"])
    ours = fidelity(rows, test, train)
    assert ours.marginals <= 0.04 and ours.dependence <= 0.05 and ours.broken_rules == 0
    assert ours.detection < 0.6 < fidelity(gaussian_copula(train, len(test)), test).detection
    assert ours.nearest > 0.9 * ours.nearest_held_out


@pytest.mark.slow
def test_absurd_amounts_are_unlikely(credit):
    machine, _, test = credit
    test = test.dropna(subset=["estado_civil", "empleo"])  # fit puede no haber visto faltar estas dos
    both = pd.concat([test, test.assign(monto=1000 * test["monto"], precio=1000 * test["precio"])])
    assert roc_auc_score(np.repeat([1, 0], len(test)), machine.log_likelihood(both)) >= 0.95


@pytest.mark.parametrize("n_rows", [8, 400])
def test_bins_and_tails_sum_to_one(n_rows):
    machine = quick(pd.DataFrame({"x": np.random.default_rng(0).normal(size=n_rows)}))
    (coding,) = machine.encoder_.codings
    (low, high), width = coding.limits, np.ptp(coding.limits) or abs(coding.limits[1])
    distances = width * (1.5 * 2.0 ** np.arange(40) - 1)
    points = [*np.array(coding.quantiles)[:, 10], *(high + distances), *(low - distances if coding.edges else [])]
    p = np.exp(machine.log_likelihood(pd.DataFrame({"x": points})))
    assert p.sum() == pytest.approx(1)
    np.testing.assert_allclose(p[len(coding.means) :][1:40] / p[len(coding.means) :][:39], 0.5)


def test_numbers_stay_on_their_grid():
    rng = np.random.default_rng(0)
    terms = rng.choice([6, 9, 12, 18, 24, 36, 48, 60, 84, 120, 180, 240, 360], 500)
    table = pd.DataFrame({"saldo": rng.normal(0, 900, 500).round(2), "préstamo": 100_000 * rng.integers(5, 900, 500)})
    rows = quick(table.assign(plazo=terms)).generate_samples(2000, 2)
    assert all(x == float(f"{x:.2f}") for x in rows["saldo"]) and rows["saldo"].nunique() > 1500
    assert (rows["préstamo"] % 100_000 == 0).all() and set(rows["plazo"]) == set(terms)


@pytest.mark.parametrize("seed", range(6))
def test_rules_hold_however_bad_the_model(seed):
    """Una cadena de reglas entre columnas con distinta rejilla, con faltantes, niveles y una copia."""
    rng = np.random.default_rng(seed)
    a = rng.normal(0, 100, 200).round(2)
    b = 50 * np.ceil((a + rng.exponential(40, 200)) / 50)
    table = pd.DataFrame({"a": a, "b": b, "c": 200 * np.ceil(b / 200), "copia": a, "libre": rng.normal(0, 100, 200)})
    machine = quick(table := table.mask(rng.random(table.shape) < 0.1 * (seed % 3)))
    assert {("a", "b"), ("b", "c"), ("a", "c"), ("a", "copia"), ("copia", "a")} <= set(machine.rules_)
    assert not any("libre" in rule for rule in machine.rules_)
    rows = machine.generate_samples(500, 2)
    assert not any((rows[first] > rows[second]).any() for first, second in machine.rules_)
    assert (rows["b"].dropna() % 50 == 0).all() and rows["c"].dropna().isin(table["c"]).all()


def test_close_columns_stay_close_inside_a_bin():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    table = pd.DataFrame({"x": x, "y": x + rng.normal(0, 0.02, 2000)})
    encoder = quick(table).encoder_
    units = encoder.encode(table)
    spread = encoder.draw(units, units, rng).diff(axis=1)["y"].abs().median()
    encoder.correlation = None
    assert spread < 0.7 * encoder.draw(units, units, rng).diff(axis=1)["y"].abs().median()


@pytest.mark.parametrize(("low", "high"), [(-1, 0.5), (9, 10), (-12, -11.5)])
def test_truncated_normal_matches_scipy_far_in_the_tails(low, high):
    x = truncated_normal(np.full(20_000, low), np.full(20_000, high), np.random.default_rng(0))
    assert [x.mean(), x.std()] == pytest.approx([truncnorm(low, high).mean(), truncnorm(low, high).std()], abs=0.01)


def test_the_copula_matches_rejection_and_regression():
    R, rng = np.array([[1, 0.9], [0.9, 1]]), np.random.default_rng(0)
    z = multivariate_normal(cov=R).rvs(400_000, rng)
    np.testing.assert_allclose(rank_correlation(np.exp(z[:5000])), R, atol=0.01)
    low, high, u = np.array([0.5, 0.1]), np.array([0.9, 0.6]), norm.cdf(z)
    kept = u[((low < u) & (u < high)).all(axis=1)]
    drawn = draw_ranks(R, *(np.tile(x[:, None], 20_000) for x in (low, high)), rng)
    np.testing.assert_allclose(drawn.mean(axis=1), kept.mean(axis=0), atol=0.003)
    np.testing.assert_allclose(np.corrcoef(drawn), np.corrcoef(kept.T), atol=0.03)
    mean, scale = conditional_normal(R, np.array([[norm.cdf(2), np.nan]]))
    assert [mean[0, 1], scale[0, 1]] == pytest.approx([1.8, np.sqrt(0.19)])
