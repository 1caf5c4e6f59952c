"""La cópula, aplicada a las columnas que van en tramos: ``binned`` las da por su posición en la tabla."""

from collections.abc import Iterator

import numpy as np

from rbmlib.rbm.copula import conditional_normal, draw_ranks
from rbmlib.rbm.encoding.binned import Bins
from rbmlib.rbm.encoding.cells import Cells


def draw(
    binned: dict[int, Bins], correlation: np.ndarray, units: list[np.ndarray], cells: Cells, rng: np.random.Generator
) -> dict[int, np.ndarray]:
    """Un valor dentro del tramo que encienden las ``units`` de cada columna, ligado a los demás de su fila."""
    codes = {j: coding.shares(units[j]).argmax(axis=1) for j, coding in binned.items()}
    low, high = np.empty((2, len(binned), len(cells.known)))
    for i, (j, coding) in enumerate(binned.items()):
        # Tras los tramos va el nivel de los faltantes, que no limita a las demás columnas.
        low[i] = np.take([*coding.ranks[:-1], 0], codes[j])
        high[i] = np.take([*coding.ranks[1:], 1], codes[j])
        fixed = cells.known[:, j] & ~np.isnan(cells.values[j])
        low[i, fixed] = high[i, fixed] = coding.rank_of(cells.values[j][fixed])
    places = (draw_ranks(correlation, low, high, rng) - low) / (high - low).clip(1e-12)
    return {j: binned[j].values_at(codes[j], own, rng) for j, own in zip(binned, places, strict=True)}


def conditionals(binned: dict[int, Bins], correlation: np.ndarray, cells: Cells) -> Iterator[tuple]:
    """De cada columna, su posición, y la media y la desviación típica de su z dados los números de cada fila."""
    ranks = np.column_stack([coding.rank_of(cells.values[j]) for j, coding in binned.items()])
    means, scales = conditional_normal(correlation, ranks)
    return zip(binned, means.T, scales.T, strict=True)
