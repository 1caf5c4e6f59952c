"""Las filas que no son datos: totales, promedios y notas al pie."""

import re

import numpy as np
import pandas as pd

from rbmlib.datasets.errors import TableError, quoted

SURE = re.compile(r"(?i)^\W*(sub.?total|grand? total|total general$)")
OPENING = re.compile(r"(?i)^\W*(total(es)?|suma|promedio)\b")
LABEL = re.compile(r"(?i)\b(total(es)?|sumas?|promedio|media(na)?|m[íiáa][nx]imo|sum|average|mean)\b")
LABELLED, GAPPED, PLAIN = 1, 3, 10  # los bits de sorpresa que se exigen con un rótulo, con un hueco o sin nada


def check_no_totals(cells: pd.DataFrame, table: pd.DataFrame, words: set[str], kept: set[int]) -> None:
    """Falla si las hay, fuera de ``kept``. ``table`` es la lectura de ``cells``, y ``words``, sus textos."""
    numbers = table.select_dtypes("number").where(lambda x: x.abs() < 1e14).to_numpy(float)  # sin desbordes
    if rows := sorted({*cells.index[_find(cells, numbers, words)]} - kept):
        name, cell = max(cells.loc[rows[0]].items(), key=lambda item: (item[1] in words, item[1] != ""))
        raise TableError(
            f"La fila {rows[0]} parece un total o una nota: dice {quoted(cell)} en la columna {quoted(name)}.",
            {f"omitir las filas {quoted(str(rows)[1:-1])}": {"skip_rows": rows}, "conservarlas": {"keep_rows": rows}},
        )


def _find(cells: pd.DataFrame, numbers: np.ndarray, words: set[str]) -> np.ndarray:
    sure, opening, label = (cells.isin([*filter(p.search, words)]).to_numpy() for p in (SURE, OPENING, LABEL))
    blank, found = cells.to_numpy() == "", sure.any(axis=1)
    for row in range(len(cells))[-5:]:  # una nota se anuncia, o es una frase suelta tras una fila vacía
        text = str(cells.iat[row, blank[row].argmin()])
        apart = cells.index[row] > cells.index[row - 1] + 1 and text in words and " " in text
        found[row] |= bool(re.match(r"(?i)(fuente|notas?) ?:", text))
        found[row:] |= apart and blank[row].any() and (~blank[row:]).sum() == len(blank[row:])
    for step in (1, -1):  # bajo sus filas, o sobre ellas
        order = np.flatnonzero(~found)[::step]
        sets = [(rows, LABELLED) for rows in label[order].T] + [(rows, GAPPED) for rows in blank[order].T]
        sets += [(rows, PLAIN) for rows in [order == order[-1:], *map(_equal_to_a_run, numbers[order].T)]]
        for suspects, needed in sets:
            found[_summaries(numbers, order[~found[order]], suspects[~found[order]], needed)] = True
    rest = np.flatnonzero(~found)
    for row in [*rest[:1], *rest[-1:]]:  # un rótulo único en un extremo basta: puede ser una media ponderada
        for place in np.flatnonzero(opening[row] & (opening[rest].sum(axis=0) == 1)):
            may_be_category = len(rest) <= 10 and cells.iat[row, place].lower() == "total"
            found[row] |= not may_be_category or (row == rest[-1] and blank[row, :place].all())
    return found


def _equal_to_a_run(column: np.ndarray) -> np.ndarray:
    """Las celdas que igualan la suma de unas cuantas anteriores."""
    sums = np.append(0, np.nancumsum(column)).round(4)
    return pd.Index((sums[:-1] - column).round(4)).isin(sums) & (column != 0)


def _summaries(x: np.ndarray, rows: np.ndarray, suspects: np.ndarray, needed: int) -> list[int]:
    """Las sospechosas que resumen el bloque anterior, si juntas sorprenden demasiado para ser un azar."""
    found, bits, start, marked = list[int](), 0.0, 0, needed < PLAIN
    for end in np.flatnonzero(suspects & (needed == LABELLED or suspects[-3:].any())).tolist():
        surprise = _surprise(x[rows[end]], x[rows[start:end]], marked) if end > start else np.array([marked])
        bits += surprise.sum() if end > start + (needed > LABELLED) else -1  # sin rótulo, repetir no prueba nada
        if (surprise > 0).any():
            found, start = [*found, rows[end]], end + 1
        if (bits := bits - 3 * (start <= end)) < -20:  # restan las que no resumen nada
            break
    return found if bits - 3 * min(len(rows) - start, 4) >= needed else []  # y las filas que quedan sin total


def _surprise(row: np.ndarray, block: np.ndarray, marked: bool) -> np.ndarray:
    """Los bits de cada celda que es la suma del bloque o, en una fila marcada, su media; −1 las demás."""
    counts, block = (~np.isnan(block)).sum(axis=0).clip(1), np.nan_to_num(block)
    steps = np.nan_to_num(np.vstack([block, row])) * 1e4
    unit, total, size = np.gcd.reduce(steps.round().astype(int)).clip(1) / 1e4, block.sum(axis=0), abs(row)
    slack = unit * np.sqrt(counts) / 2  # lo que explica el redondeo
    excess = (size / abs(block).max(axis=0).clip(unit) - 1).clip(0) * (size > 20)
    matches = [abs(row - total) < slack, marked & (abs(row - total / counts) < 0.6 * unit), np.isnan(row)]
    bits = [np.log2((1 + size / slack).clip(2) / 2) + 3 * excess, np.log2((2 * block.std(axis=0) / unit).clip(1)), 0]
    return np.select(matches, bits, -1)
