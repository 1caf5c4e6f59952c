"""El error de reconstrucción de una tabla: con los números en [0, 1], los textos como indicadores y sin faltantes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rbmlib.rbm.encoding.encoder import Encoder, complain
from rbmlib.rbm.model import RBM


class ReconstructionError(NamedTuple):
    """El error del modelo, junto al de responder siempre la media de cada columna."""

    model: float
    baseline: float


class Target:
    """Unas filas: sus unidades, ``v``, y lo que hay que reconstruir, ``values``, con NaN donde falta la celda."""

    def __init__(self, encoder: Encoder, table: pd.DataFrame) -> None:
        self.encoder = encoder
        self.values, self.v, unseen = encoder.encode_cells(table)
        complain(table, unseen)
        if self.values is not self.v:
            pairs = zip(encoder.codings, self.values.T, strict=True)
            self.values = np.hstack([coding.target(values) for coding, values in pairs])

    def residuals(self, rbm: RBM) -> np.ndarray:
        """``values`` menos su reconstrucción: un vector, sin las celdas que faltan."""
        probabilities = rbm.reconstruct(self.v)
        if self.values is self.v:
            return (self.v - probabilities).ravel()
        pairs = zip(self.encoder.codings, self.encoder.by_column(probabilities), strict=True)
        expected = np.hstack([c.target(c.estimate(p)) if c.bounds else c.known_shares(p) for c, p in pairs])
        return (self.values - expected)[~np.isnan(self.values)]


def reconstruction_error(rbm: RBM, encoder: Encoder, table: pd.DataFrame) -> ReconstructionError:
    """Recorre la tabla por partes, y acumula las sumas de las que sale la varianza de cada columna."""
    error = counts = totals = squares = np.zeros(())
    for block in encoder.blocks(table):
        target = Target(encoder, block)
        error = error + np.sum(target.residuals(rbm) ** 2)
        counts = counts + np.isfinite(target.values).sum(axis=0)
        totals = totals + np.nansum(target.values, axis=0, dtype=float)
        squares = squares + np.nansum(target.values**2, axis=0, dtype=float)
    spread = np.sum(squares - totals**2 / np.maximum(counts, 1))
    n_cells = max(counts.sum(), 1)
    return ReconstructionError(float(error / n_cells), float(max(spread, 0) / n_cells))
