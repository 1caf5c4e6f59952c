"""Las filas que no son datos: totales, promedios y notas al pie."""

import re

import numpy as np
import pandas as pd

from rbmlib.datasets.errors import TableError, quoted

# Un rótulo basta siempre, o basta si no se repite, o solo cuenta si su fila cuadra.
SURE = re.compile(r"(?i)\W*(sub.?total|grand? total|total(es)? \w)")
OPENING = re.compile(r"(?i)\W*(total(es)?|suma|promedio|media$)\b")
LABEL = re.compile(r"(?i)\b((sub.?)?total(es)?|sumas?|tod[oa]s|promedio|media(na)?|m[íiáa][nx]imo|sum|average|mean)\b")
NOTE = re.compile(r"(?i)(fuente|notas?) ?:")
SMALL_SUM = 20  # en pasos de su columna: una suma menor puede ser un azar
LARGE_SUM = 400  # con signos mezclados, una suma no supera a sus sumandos: debe ser exacta y mayor que esto


def check_no_totals(cells: pd.DataFrame, table: pd.DataFrame, kept: list[int]) -> None:
    """Falla si las hay, fuera de ``kept``. ``table`` es la lectura de ``cells``."""
    labels = set(filter(LABEL.search, map(str, set(cells.values.flat))))
    enough = cells.isin(filter(SURE.match, labels)) | _lone_labels(cells, labels)
    found = enough.values.any(axis=1) | _footnotes(cells)

    steps = _in_steps(table)
    marks = np.hstack([cells.isin(labels), cells.isin([*labels, ""])])
    for direction in 1, -1:  # un total va bajo sus filas, o sobre ellas
        ordered, flags = steps[::direction], found[::direction]
        for marked in marks[::direction].T:  # un hueco lejos del final suele ser un faltante
            flags |= marked & _are_summaries(ordered, marked, evident=any(marked[-3:]))
        rest = ~flags & np.isfinite(ordered).any(axis=1)
        unflagged = np.nan_to_num(ordered[rest])
        last = np.arange(len(unflagged)) == len(unflagged) - 1
        for marked in [*map(_exact_sums, unflagged.T), last]:  # sin marca, como el subtotal de una tabla dinámica
            flags[rest] |= marked & (any(marked[-8:]) and _are_summaries(unflagged, marked, evident=False))

    if numbers := cells.index[found].difference(kept).tolist():
        row = cells.loc[numbers[0]]
        name = max(cells, key=lambda name: (row[name] in labels, row[name] != ""))
        listed = quoted(str(numbers)[1:-1])
        raise TableError(
            f"La fila {row.name} parece un total o una nota: dice {quoted(row[name])} en la columna {quoted(name)}.",
            {f"omitir las filas {listed}": {"skip_rows": numbers}, "conservarlas": {"keep_rows": numbers}},
        )


def _lone_labels(cells: pd.DataFrame, labels: set[str]) -> pd.DataFrame:
    """Los rótulos que no se repiten en su columna, como sí haría una categoría."""
    lone = cells.isin(filter(OPENING.match, labels)) & ~cells.apply(pd.Series.duplicated, keep=False)
    if len(cells) <= 10:  # en tan pocas filas, tampoco se repite una categoría
        words = np.char.lower(cells.to_numpy(str))
        is_total = words == "total"
        is_total[-1, 0] = False  # salvo que abra la última fila
        lone &= ~is_total & (words != "media")
    return lone


def _footnotes(cells: pd.DataFrame) -> np.ndarray:
    """Las filas que abre «Fuente:» o «Nota:», y las frases sueltas que cierran la tabla tras una fila vacía."""
    notes = np.array([bool(NOTE.match(str(cell))) for cell in cells.values[:, 0]])
    for row in range(len(cells) - 1, 0, -1):
        filled = [cell for cell in cells.values[row] if cell != ""]
        if not len(filled) == 1 < cells.shape[1]:
            break
        notes[row:] |= " " in str(filled[0]) and cells.index[row] - 1 not in cells.index
    return notes


def _in_steps(table: pd.DataFrame) -> np.ndarray:
    """Las columnas que varían, medidas en su paso (0.01, 50) para que el redondeo pese lo mismo en todas."""
    numbers = table.select_dtypes("number").to_numpy(float)
    whole = np.round(np.nan_to_num(numbers).clip(-1e14, 1e14) * 10_000).astype(int)  # sin desbordar un entero
    steps = whole / np.gcd.reduce(whole).clip(1)
    return np.where(np.isnan(numbers), np.nan, steps)[:, np.ptp(steps, axis=0) > 1]


def _exact_sums(column: np.ndarray) -> np.ndarray:
    """Si cada celda es la suma de las anteriores, desde la última que lo fue."""
    marked, running = [], 0
    for value in column.tolist():
        is_sum = value == running and abs(value) >= SMALL_SUM
        running = 0 if is_sum else running + value
        marked.append(is_sum)
    return np.array(marked, bool)


def _are_summaries(steps: np.ndarray, marked: np.ndarray, evident: bool) -> bool:
    """Si las filas marcadas no pasan de la mitad, y la mayoría de las primeras resume el bloque que cierra."""
    blocks = np.split(steps, np.flatnonzero(marked)[:7] + 1)[:-1]
    votes = [_ends_in_summary(block, evident) for block in blocks if len(block) > (1 if evident else 2)]
    return marked.mean() <= 0.5 and sum(votes) > len(votes) / 2


def _ends_in_summary(block: np.ndarray, evident: bool) -> bool:
    """Si cuadra más de la mitad de la última fila, o más de un quinto con sumas que destacan."""
    block = block[:, abs(block[-1]) > 0]  # un cero cuadra con demasiadas cosas
    row, above = block[-1], block[:-1]
    total, count = np.nansum(above, axis=0), np.isfinite(above).sum(axis=0)
    is_sum = np.isclose(row, total, rtol=0.001, atol=len(above) ** 0.5 / 2)  # lo que explica el redondeo
    is_mean = np.isclose(row, total / count.clip(1), rtol=0.001, atol=0.5)
    fits = is_sum | is_mean if evident else is_sum & (abs(row) >= SMALL_SUM)
    exceeds = abs(row) > np.fmax.reduce(abs(above)) + 1
    exact = (row == total) & (abs(row) > LARGE_SUM)
    return sum(fits) > len(row) / 2 or sum(fits & (exceeds | exact)) > len(row) / 5
