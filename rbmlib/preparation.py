"""De una tabla con texto y faltantes a los números que necesita una red."""

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from rbmlib.tables.kinds import as_table, check_usable, column_values, is_number

MAX_LEVELS = 10


def make_preparation(table: pd.DataFrame) -> ColumnTransformer:
    """Un transformador sin ajustar para esas columnas. De ``table`` solo toma los tipos.

    Un número que falta se cambia por la mediana, y una columna más anota que faltaba. Un texto da un indicador
    por categoría, y faltar es una de ellas; si hay más de diez, las menos frecuentes comparten el décimo.

    >>> table = pd.DataFrame({"edad": [20, None, 40], "casa": ["propia", "alquiler", "propia"]})
    >>> make_preparation(table).fit_transform(table).tolist()
    [[20.0, 0.0, 0.0, 1.0], [30.0, 1.0, 1.0, 0.0], [40.0, 0.0, 0.0, 1.0]]
    """
    check_usable(as_table(table))
    numeric = [is_number(column) for _, column in table.items()]
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False)
    return ColumnTransformer(
        [
            ("números", make_pipeline(FunctionTransformer(_as_floats), imputer), numeric),
            ("textos", make_pipeline(FunctionTransformer(_as_words), encoder), [not flag for flag in numeric]),
        ]
    )


def _as_floats(table: pd.DataFrame) -> pd.DataFrame:
    return table.apply(column_values, number=True)


def _as_words(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), "").map(str)
