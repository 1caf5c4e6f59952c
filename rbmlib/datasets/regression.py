"""Dos regresiones: una curva simulada y una tabla real."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rbmlib.arguments import check_count, make_generator

if TYPE_CHECKING:
    import pandas as pd

GAP_NOISE = 0.15


def gap_curve(x: np.ndarray) -> np.ndarray:
    """La curva verdadera de ``simulate_gap``: sen(2x) + x/4."""
    return np.sin(2 * x) + x / 4


def simulate_gap(n_rows: int = 40, random_state: int | None = 0) -> tuple[np.ndarray, np.ndarray]:
    """La curva con hueco: X, de forma (filas, 1), e y, que es ``gap_curve`` más un ruido de desviación típica 0.15.

    La mitad de las entradas está entre −3 y −1, y la otra mitad, entre 1 y 3.
    """
    check_count("n_rows", n_rows)
    rng = make_generator(random_state)
    x = np.sort(rng.uniform(1, 3, n_rows) * np.resize([-1, 1], n_rows))
    return x[:, None], rng.normal(gap_curve(x), GAP_NOISE)


def load_concrete() -> "pd.DataFrame":
    """1030 probetas de hormigón: sus ingredientes en kg/m³, su ``edad`` en días y su ``resistencia`` en MPa.

    Son los datos de I-Cheng Yeh, tal como los trae ``concrete``, del paquete de R modeldata.
    """
    import pandas as pd

    return pd.read_csv(Path(__file__).with_name("hormigon.csv"))
