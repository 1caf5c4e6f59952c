"""El tiempo de CPU de ``fit`` junto al de ``BernoulliRBM``, el de los demás métodos y cómo crece. Usa un solo hilo.

Uso: python run.py uv python tests/benchmarks/rbm_speed.py [rival] [métodos] [crecimiento]
"""

import sys
import time
import tracemalloc

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.datasets import binary_digits, load_credit, simulate_mortgages


def seconds(function, *args, **kwargs):
    start = time.process_time()
    function(*args, **kwargs)
    return time.process_time() - start


def paired(X, n_hidden, n_epochs, n_pairs):
    machine = RestrictedBoltzmannMachine(n_hidden=n_hidden, n_epochs=n_epochs, optimizer="sgd", k_cd=1)
    peer = BernoulliRBM(n_hidden, learning_rate=0.01, batch_size=64, n_iter=n_epochs)
    ours, theirs = np.transpose([(seconds(machine.fit, X, 0, False), seconds(peer.fit, X)) for _ in range(n_pairs)])
    figures = f"{np.median(ours):.2f} s; BernoulliRBM, {np.median(theirs):.2f} s; {np.median(theirs / ours):.2f} veces"
    print(f"{X.shape[1]}×{n_hidden}: {figures}")


def against_scikit_learn():
    paired((np.random.default_rng(0).random((10_000, 784)) < 0.13).astype(float), 500, 5, n_pairs=3)
    paired(np.vstack(binary_digits()), 100, 100, n_pairs=9)


def wide_table(n_rows):
    """Cuarenta importes que dependen de tres factores, y diez textos."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(n_rows, 3)) @ rng.normal(size=(3, 50)) + rng.normal(size=(n_rows, 50))
    words = np.take(list("abcdef"), np.digitize(z[:, 40:], [-2, -1, 0, 1, 2]))
    return pd.DataFrame(np.exp(z[:, :40] / 2 + 5).round(2)).join(pd.DataFrame(words, columns=range(40, 50)))


def methods():
    for name, table, n_epochs in (
        ("vinos", load_wine(as_frame=True).frame, None),
        ("crédito", load_credit()[:3117], None),
        ("ancha", wide_table(20_000), 2),
    ):
        machine, rng = RestrictedBoltzmannMachine(n_epochs=n_epochs, random_state=0), np.random.default_rng(0)
        one, many = table.copy(), table.mask(rng.random(table.shape) < 0.1)
        one[table.columns[0]] = np.nan
        times = {
            "fit": seconds(machine.fit, table, verbose=False),
            "transform": seconds(machine.transform, table),
            "1000 filas": seconds(machine.generate_samples, 1000),
            "impute, una columna": seconds(machine.impute, one),
            "impute, 10 %": seconds(machine.impute, many),
            "log Z": seconds(machine.log_partition),
            "log_likelihood": seconds(machine.log_likelihood, table),
        }
        print(f"{name} {table.shape}:", "; ".join(f"{method} {value:.2f} s" for method, value in times.items()))


def growth():
    for n_rows in (30_000, 300_000):
        table = simulate_mortgages(n_rows)
        elapsed = seconds(RestrictedBoltzmannMachine(n_epochs=1).fit, table, verbose=False)
        tracemalloc.start()
        RestrictedBoltzmannMachine(n_epochs=1).fit(table, verbose=False)
        print(f"{n_rows} filas: {elapsed:.1f} s por época; hasta {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {"rival": against_scikit_learn, "métodos": methods, "crecimiento": growth}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()
