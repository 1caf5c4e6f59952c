"""Las reglas de orden, contra su definición."""

import itertools

import numpy as np
import pytest

from rbmlib.tables.rules import breaks, enforce, find_rules


@pytest.mark.parametrize("seed", range(10))
def test_rules_are_found_and_enforced_as_defined(seed):
    rng = np.random.default_rng(seed)
    values = np.hstack([np.sort(rng.normal(size=(150, 4))), rng.normal([0, 50], 1, (150, 2))])
    values[rng.integers(150), :2] = 1, 0
    values[rng.random(values.shape) < 0.2] = np.nan
    rules = find_rules(values)
    pairs = itertools.permutations(range(5), 2)  # la última columna supera a todas sin solaparse: no es una regla
    assert rules == [(i, j) for i, j in pairs if not (values[:, i] > values[:, j]).any()]
    free = rng.random(values.shape) < 0.5
    noisy = np.where(free, values + rng.normal(size=values.shape), values)
    mended = enforce(noisy, rules, free, lambda j, x, sign: x)
    assert breaks(noisy, rules).any() and not breaks(mended, rules).any()
    np.testing.assert_array_equal(mended[~free], noisy[~free])
    np.testing.assert_array_equal(np.isnan(mended), np.isnan(values))


def test_four_rows_make_no_rule():
    values = np.arange(5.0)[:, None] + [0, 1]
    assert find_rules(values) == [(0, 1)] and find_rules(values[:4]) == []
