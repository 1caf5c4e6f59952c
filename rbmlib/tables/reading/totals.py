"""Las filas que no son datos: totales, promedios y notas al pie."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from rbmlib.datasets.errors import TableError, quoted

SURE = r"(?i)^\W*(sub.?total|grand? total|total(es)? \w)"  # bastan siempre
OPENING = r"(?i)^\W*(total(es)?|suma|promedio|media$)\b"  # bastan si no se repiten
LABEL = r"(?i)\b((sub)?total(es)?|sumas?|promedio|media(na)?|m[íiáa][nx]imo|sum|average|mean)\b"  # deben cuadrar
LARGE_SUM = 20  # en pasos de su columna; sin rótulo ni hueco, una suma menor puede ser un azar


def check_no_totals(cells: pd.DataFrame, table: pd.DataFrame, kept: list[int]) -> None:
    """Falla si las hay, fuera de ``kept``. ``table`` es la lectura de ``cells``."""
    numbers = table.select_dtypes("number")
    texts = cells.where(numbers.reindex_like(cells).isna(), "")
    blank = cells == ""
    labelled = _matching(texts, LABEL)
    steps = _in_steps(numbers)

    found = _matching(texts, SURE).any(axis=1) | _lone_labels(texts) | _notes(texts, blank)
    for direction in (1, -1):  # un total va bajo sus filas, o sobre ellas
        for marks in (labelled, labelled | blank):
            found.loc[_summaries(steps[::direction], marks, evident=True)] = True
        rest = steps.loc[~found][::direction]
        marks = rest.apply(_exact_sums, result_type="expand").assign(last_row=rest.index.isin(rest.index[-1:]))
        found.loc[_summaries(rest, marks, evident=False)] = True

    if rows := cells.index[found].difference(kept).tolist():
        row = rows[0]
        name = max(cells, key=lambda name: (texts.at[row, name] != "", not blank.at[row, name]))
        raise TableError(
            f"La fila {row} parece un total o una nota: dice {quoted(cells.at[row, name])} "
            f"en la columna {quoted(name)}.",
            {f"omitir las filas {quoted(str(rows)[1:-1])}": {"skip_rows": rows}, "conservarlas": {"keep_rows": rows}},
        )


def _matching(texts: pd.DataFrame, pattern: str) -> pd.DataFrame:
    return texts.isin([text for text in set(texts.values.flat) if re.search(pattern, str(text))])


def _lone_labels(texts: pd.DataFrame) -> pd.Series:
    """Las filas con un rótulo que no se repite en su columna, como sí haría una categoría."""
    lone = _matching(texts, OPENING) & ~texts.apply(pd.Series.duplicated, keep=False)
    if len(texts) <= 10:  # en tan pocas filas, tampoco se repite una categoría
        may_be_category = _matching(texts, "(?i)^total$")
        may_be_category.iloc[-1, 0] = False  # salvo que abra la última fila
        lone &= ~may_be_category & ~_matching(texts, "(?i)^media$")
    return lone.any(axis=1)


def _notes(texts: pd.DataFrame, blank: pd.DataFrame) -> pd.Series:
    """Las filas que abre «Fuente:» o «Nota:», y las frases sueltas que cierran la tabla tras una fila vacía."""
    announced = _matching(texts, r"(?i)^(fuente|notas?) ?:").iloc[:, 0]
    alone = blank.any(axis=1) & ((~blank).sum(axis=1) == 1)
    at_the_end = alone[::-1].cummin()
    phrase_apart = _matching(texts, " ").any(axis=1) & (texts.index.diff() > 1)
    return announced | (at_the_end & phrase_apart).cummax()


def _in_steps(numbers: pd.DataFrame) -> pd.DataFrame:
    """Las columnas que varían, medidas en su paso (0.01, 50) para que el redondeo pese lo mismo en todas."""
    whole = round(numbers.where(abs(numbers) < 1e14) * 10_000)  # sin desbordar un entero
    steps = whole / np.gcd.reduce(whole.fillna(0).to_numpy(int))
    return steps.loc[:, steps.max() - steps.min() > 1].dropna(how="all")


def _exact_sums(column: pd.Series) -> list[bool]:
    """Si cada celda es la suma de las anteriores, desde la última que lo fue."""
    marks, running = [], 0
    for value in column.fillna(0):
        marks.append(value == running and abs(value) >= LARGE_SUM)
        running = 0 if marks[-1] else running + value
    return marks


def _summaries(steps: pd.DataFrame, marks: pd.DataFrame, evident: bool) -> list[int]:
    """Las filas marcadas en una columna de ``marks``, si la mayoría resume el bloque de filas que cierra.

    Una marca es ``evident`` si se ve en el archivo, como un rótulo o un hueco. Las que no llegan casi al final de la
    tabla, o pasan de la mitad de las filas, no son de totales.
    """
    found = []
    for _, marked in marks.loc[steps.index].items():
        if marked.tail(3 if evident else 8).any() and marked.mean() <= 0.5:
            ends = np.flatnonzero(marked)
            blocks = [steps.iloc[start + 1 : end + 1] for start, end in pairwise([-1, *ends[:10]])]  # bastan diez
            votes = [_ends_in_summary(block, evident) for block in blocks if len(block) > (1 if evident else 2)]
            if votes.count(True) > votes.count(False):
                found += list(steps.index[ends])
    return found


def _ends_in_summary(block: pd.DataFrame, evident: bool) -> bool:
    """Si cuadra más de la mitad de la última fila, o más de un quinto con sumas que destacan."""
    row = block.iloc[-1].replace(0, np.nan).dropna()  # un cero cuadra con demasiadas cosas
    above = block.iloc[:-1][row.index]
    is_sum = np.isclose(row, above.sum(), rtol=0.001, atol=len(above) ** 0.5 / 2)  # lo que explica el redondeo
    is_mean = np.isclose(row, above.mean(), rtol=0.001, atol=0.5)
    fits = is_sum | is_mean if evident else is_sum & (abs(row) >= LARGE_SUM)
    exact_and_long = (row == above.sum()) & (abs(row) > LARGE_SUM**2)  # con signos mezclados, no supera a sus sumandos
    stands_out = (abs(row) > abs(above).max() + 1) | exact_and_long
    return sum(fits) > len(row) / 2 or sum(fits & stands_out) > len(row) / 5
