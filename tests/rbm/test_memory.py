"""Una columna de mil categorías no multiplica por mil la memoria."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.rbm import likelihood
from rbmlib.rbm.encoding import encoder as encoding


def wide(n_rows):
    return pd.DataFrame({"municipio": [f"m{i % 1000}" for i in range(n_rows)], "x": np.arange(n_rows) % 7})


def megabytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_every_method_stays_small():
    rbm, later = RestrictedBoltzmannMachine(n_epochs=1, random_state=0), wide(20_000)
    assert megabytes(lambda: rbm.fit(wide(5000), verbose=False)) < 150
    for method in (rbm.transform, rbm.reconstruct, rbm.reconstruction_error, rbm.free_energy, rbm.log_likelihood):
        assert megabytes(lambda method=method: method(later)) < 150, method.__name__
    assert megabytes(lambda: rbm.generate_samples(20_000, 1)) < 150


def test_the_size_of_the_blocks_changes_nothing(mixed_table, monkeypatch):
    def results():
        pseudo = likelihood.pseudo_log_likelihood(rbm.model_, rbm.encoder_.encode(mixed_table))
        numbers = [rbm.log_likelihood(mixed_table), rbm.reconstruction_error(mixed_table), pseudo]
        return np.concatenate([*numbers, rbm.transform(mixed_table).ravel()]), rbm.reconstruct(mixed_table)

    rbm = RestrictedBoltzmannMachine(n_hidden=4, n_epochs=2, random_state=0)
    rbm.fit(mixed_table, verbose=False)
    numbers, table = results()
    monkeypatch.setattr(encoding, "UNITS_AT_ONCE", 1)
    monkeypatch.setattr(likelihood, "VALUES_AT_ONCE", 100)
    assert len(list(rbm.encoder_.blocks(mixed_table))) > 1 and results()[0] == pytest.approx(numbers)
    pd.testing.assert_frame_equal(results()[1], table)
