"""Las reglas de orden, contra su definición."""

import itertools

import numpy as np
import pytest

from rbmlib.tables.rules import Link, breaks, find_rules, forbids


def orders(values):
    return find_rules(values, np.ones(values.shape[1], bool), np.zeros(values.shape[1], bool))


def links(*columns):
    return find_rules(np.column_stack(columns).astype(float), np.zeros(len(columns), bool), [True] * len(columns))


@pytest.mark.parametrize("seed", range(10))
def test_orders_are_found_and_checked_as_defined(seed):
    rng = np.random.default_rng(seed)
    values = np.hstack([np.sort(rng.normal(size=(150, 4))), rng.normal([0, 50], 1, (150, 2))])
    values[rng.integers(150), :2] = 1, 0
    values[rng.random(values.shape) < 0.2] = np.nan
    rules = orders(values)
    pairs = itertools.permutations(range(5), 2)  # la última columna supera a todas sin solaparse: no es una regla
    assert rules == [(i, j) for i, j in pairs if not (values[:, i] > values[:, j]).any()]
    noisy = values + rng.normal(size=values.shape)
    expected = [[any(j in rule and row[rule[0]] > row[rule[1]] for rule in rules) for j in range(6)] for row in noisy]
    assert breaks(noisy, rules).tolist() == expected and not breaks(values, rules).any()


def test_four_rows_make_no_rule():
    values = np.arange(5.0)[:, None] + [0, 1]
    assert orders(values) == [(0, 1)] and orders(values[:4]) == []


def test_a_category_determines_another_until_one_row_says_otherwise():
    town = np.arange(6000) % 6
    region = np.where(np.arange(6000) % 7, town // 2, np.nan)
    assert links(region, town) == [Link(1, 0, [0, 1, 2, 3, 4, 5], [0, 0, 1, 1, 2, 2])]
    region[-1] = 0
    assert links(region, town) == []


def test_chance_and_constants_make_no_link():
    city = np.r_[np.arange(100) % 20, 20]
    assert links(city, city == 20, np.ones(101)) == []  # el único impago vive donde nadie más


def test_a_link_binds_neither_a_missing_cell_nor_a_new_key():
    rule = Link(0, 1, [0, 2], [7, 8])
    settled = np.array([[0, np.nan], [1, np.nan], [np.nan, np.nan]])
    forbidden = forbids(settled, [rule], 1, np.tile([7, 8, np.nan], (3, 1)))
    assert forbidden.tolist() == [[False, True, False], [False] * 3, [False] * 3]
