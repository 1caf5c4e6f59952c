"""Qué es una tabla válida, y qué columnas no sirven como variables."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from rbmlib.estimator.validation import spanish_errors

MAX_CATEGORIES = 1000
FEW_VALUES = 10
NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
DATES = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period"}
MONTH = r"(?:\d\d?|(?:ene|jan|feb|mar|abr|apr|may|jun|jul|ago|aug|sep|oct|nov|dic|dec)[a-z]*\.?)"
TIME = r"\d\d?:\d\d.*"
DAY = rf"\d{{4}}[-/.]{MONTH}[-/.]\d\d?|\d\d?(?:[-/. ]| de ){MONTH}(?:[-/. ]| de )\d\d(?:\d\d)?"
DATE_TEXT = rf"(?i)\s*(?:(?:{DAY})(?:[ T]{TIME})?|{TIME}|(?:19|20)\d\d-(?:0\d|1[012]))\s*"
AMOUNT_TEXT = r"[\s$€-]*\d+(?:[.,]\d+)+[\s$€%]*"
LARGEST_WHOLE = 2**53  # desde aquí, un float ya no distingue dos enteros seguidos


def as_table(X: Any) -> pd.DataFrame:
    """X como DataFrame no vacío y sin nombres repetidos. Las columnas de un arreglo se numeran desde 0."""
    if not isinstance(X, pd.DataFrame):
        with spanish_errors():
            if isinstance(X, list | tuple):
                X = np.array(X, dtype=object)  # para que los números no se vuelvan texto
            if np.ma.is_masked(X):
                X = X.astype(float).filled(np.nan)
            array = check_array(X, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(array.astype(np.uint8) if array.dtype == bool else array, copy=False).infer_objects()
    if X.empty:
        raise ValueError(f"Los datos están vacíos: tienen {len(X)} filas y {X.shape[1]} columnas.")
    if X.columns.has_duplicates:
        raise ValueError(f"El nombre de columna «{X.columns[X.columns.duplicated()][0]}» está repetido.")
    return X


def is_number(column: pd.Series) -> bool:
    """Si la columna guarda cantidades. Las categorías y los valores lógicos cuentan como texto."""
    return pd.api.types.infer_dtype(column) in NUMBERS


def column_values(column: pd.Series, number: bool) -> np.ndarray:
    """Los valores como ``float``, si ``number``, o como objetos de Python; los faltantes, como NaN."""
    if not number:
        return column.astype(object).to_numpy(na_value=np.nan)
    if column.dtype.kind in "mM":
        raise ValueError(f"La columna «{column.name}» debe ser numérica, y contiene fechas u horas.")
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"La columna «{column.name}» debe ser numérica. ({error})") from None
    if np.isinf(values).any():
        raise ValueError(f"La columna «{column.name}» tiene valores infinitos.")
    return values


def unusable(column: pd.Series) -> str | None:
    """Por qué la columna no sirve como variable, o ``None`` si sirve."""
    present = column.dropna()
    if present.dtype == object and not present.map(pd.api.types.is_scalar).all():
        return "contiene valores que no son números ni texto"
    distinct = pd.Series(present.unique().tolist(), dtype=object)
    kind, all_distinct = pd.api.types.infer_dtype(distinct), len(distinct) == len(present) > FEW_VALUES
    if kind in DATES:
        return "contiene fechas u horas"
    if is_number(column):
        if kind == "integer" and distinct.abs().max() > LARGEST_WHOLE:
            return "tiene enteros demasiado largos para ser cantidades: si son códigos, pásalos a texto"
        consecutive = all_distinct and distinct.min() % 1 == 0 and (np.diff(np.sort(distinct)) == 1).all()
        return "parece un identificador: son enteros consecutivos" if consecutive else None
    if not all(isinstance(value, str | int | float | np.number | np.bool_) for value in distinct):
        return "contiene valores que no son números ni texto: si son categorías, usa astype(str)"
    if not isinstance(column.dtype, pd.CategoricalDtype) and (reason := _disguised(distinct)):
        return reason
    if all_distinct:
        return "parece un identificador: todos sus valores son distintos"
    if len(distinct) > MAX_CATEGORIES:
        return f"tiene {len(distinct)} categorías, y el límite es {MAX_CATEGORIES}"
    return None


def check_usable(table: pd.DataFrame) -> None:
    """Falla en la primera columna que no sirva como variable, y dice por qué."""
    for name, column in table.items():
        if reason := unusable(column):
            raise ValueError(f"La columna «{name}» {reason}. Quítala o conviértela antes de entrenar.")


def _disguised(distinct: pd.Series) -> str | None:
    """Reconoce las fechas y las cantidades que llegaron como texto. Una columna ``category`` no pasa por aquí."""
    text = distinct.astype(str)
    if text.str.fullmatch(DATE_TEXT).mean() > 0.5:
        return "contiene fechas u horas"
    words = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    if 0 < len(words) <= FEW_VALUES < len(distinct) - len(words):
        return f"mezcla números con texto, como «{words.iloc[0]}»"
    if len(amounts := text[text.str.fullmatch(AMOUNT_TEXT)]) > max(FEW_VALUES, len(text) / 2):
        return f"tiene números escritos como texto, como «{amounts.iloc[0]}»: lee el archivo con read_table"
    return None
