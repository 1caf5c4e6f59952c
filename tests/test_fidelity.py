"""Cada cifra de fidelidad responde al defecto que dice medir, y la cópula conserva lo que promete."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rbmlib.datasets import load_credit
from rbmlib.fidelity import fidelity, gaussian_copula


def normal_pair(correlation, seed, n_rows=400):
    values = np.random.default_rng(seed).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n_rows)
    return pd.DataFrame(values, columns=["x", "y"])


def test_two_samples_of_one_distribution_cannot_be_told_apart():
    marginals, dependence, detection = fidelity(normal_pair(0.9, 0), normal_pair(0.9, 1))
    assert marginals < 0.1 and dependence < 0.05 and abs(detection - 0.5) < 0.08


def test_shuffling_a_column_keeps_the_marginals_and_nothing_else():
    real = normal_pair(0.95, 0)
    result = fidelity(real.assign(y=np.roll(real["y"], 1)), real)
    assert result.marginals == 0 and result.dependence > 0.8 and result.detection > 0.7


def test_figures_match_scipy_whatever_the_order_of_the_columns():
    fake, real = normal_pair(0.2, 0, 70).round(1), normal_pair(0.7, 1, 90).round(1)
    result = fidelity(fake[["y", "x"]], real)
    assert result.marginals == pytest.approx(np.mean([stats.ks_2samp(fake[c], real[c]).statistic for c in real]))
    assert result.dependence == pytest.approx(abs(stats.spearmanr(fake).statistic - stats.spearmanr(real).statistic))


def test_text_is_compared_by_total_variation_without_its_missing_cells():
    fake, real = pd.DataFrame({"t": ["a", "a", "c", "c"] * 20}), pd.DataFrame({"t": ["a", "b", "c", None] * 20})
    result = fidelity(fake, real)
    assert result.marginals == pytest.approx(1 / 3) and np.isnan(result.dependence)


def test_empty_and_constant_columns_give_finite_figures():
    real = normal_pair(0, 0, 60).assign(empty=np.nan, constant=1)
    result = fidelity(real.assign(x=np.nan), real)
    assert result.marginals == 0.25 and np.isfinite(result.dependence) and result.detection == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[["x"]], "una de las dos tablas: y"),
        (lambda table: table[:10], "al menos 50 filas"),
        (lambda table: table.assign(x="alto"), "«x» debe ser numérica"),
        (lambda table: table.assign(x=np.inf), "infinitos"),
    ],
)
def test_tables_that_cannot_be_compared_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fidelity(change(normal_pair(0, 0)), normal_pair(0, 1))


def test_copula_recovers_a_transformed_normal():
    train = np.exp(normal_pair(0.8, 0, 3000))
    assert np.log(gaussian_copula(train, 3000)).corr().loc["x", "y"] == pytest.approx(0.8, abs=0.03)


def test_copula_keeps_types_values_and_missing_cells():
    train = load_credit().assign(constant=7, flag=lambda table: table["impago"] == 1)
    rows = gaussian_copula(train, 50_000)
    assert rows.dtypes.equals(train.dtypes) and rows.index.equals(pd.RangeIndex(50_000))
    assert all(rows[name].dropna().isin(train[name]).all() for name in train)
    assert np.allclose(rows.isna().mean(), train.isna().mean(), atol=0.005)


def test_copula_is_seeded_and_accepts_an_array():
    train = normal_pair(0.5, 0).to_numpy()
    assert gaussian_copula(train, 20).equals(gaussian_copula(train, 20))
    assert not gaussian_copula(train, 20).equals(gaussian_copula(train, 20, random_state=1))
    with pytest.raises(ValueError, match="n_rows"):
        gaussian_copula(train, 0)


def test_training_rows_reveal_broken_rules_and_copies():
    train, real, fresh = (pd.DataFrame(np.sort(normal_pair(0, seed)), columns=["x", "y"]) for seed in range(3))
    honest, copied = fidelity(fresh, real, train), fidelity(train, real, train)
    assert honest[:3] == fidelity(fresh, real) and honest.broken_rules == copied.nearest == 0
    assert honest.nearest == pytest.approx(honest.nearest_held_out, rel=0.2)
    fresh.loc[:99, "x"] = 9
    assert fidelity(fresh, real, train).broken_rules == 0.25


def test_distance_counts_ranks_texts_and_missing_cells():
    train = pd.DataFrame({"x": [1.0, 2.0] * 30, "t": "a"})
    result = fidelity(train.assign(x=9, t="b"), train.assign(x=np.nan), train)
    assert (result.nearest, result.nearest_held_out) == ((0.25 + 1) / 2, 1 / 2)


def shops(seed, n_rows=600):
    rng = np.random.default_rng(seed)
    shop = rng.integers(12, size=n_rows)
    sales = shop % 4 + rng.normal(0, 0.3, n_rows)
    return pd.DataFrame({"tienda": [f"t{k}" for k in shop], "zona": [f"z{k // 4}" for k in shop], "ventas": sales})


@pytest.mark.parametrize("other", ["zona", "ventas"])
def test_shuffling_a_text_column_shows_in_the_dependence(other):
    real, fresh = (shops(seed, n_rows)[["tienda", other]] for seed, n_rows in ((0, 200), (1, 2000)))
    assert fidelity(fresh, real).dependence < 0.07
    assert fidelity(fresh.assign(tienda=np.roll(fresh["tienda"], 1)), real).dependence > 0.5


def test_the_association_of_two_texts_is_cramers_v_less_its_share_of_chance():
    """Con 90 aciertos de 100 en una tabla de 2 × 2, χ² = 100 · 0.8²."""
    real = pd.DataFrame({"a": ["x", "y"] * 50, "b": ["x", "y"] * 45 + ["y", "x"] * 5})
    unrelated = real.assign(b=["x"] * 50 + ["y"] * 50)
    assert fidelity(unrelated, real).dependence == pytest.approx(np.sqrt((64 - 1) / 100))


def test_a_shop_in_the_wrong_zone_is_a_broken_rule():
    fresh = shops(2)
    fresh.loc[:59, "zona"] = fresh["zona"][:60].map({"z0": "z1", "z1": "z2", "z2": "z0"})
    assert fidelity(fresh, shops(1), shops(0)).broken_rules == 0.1
