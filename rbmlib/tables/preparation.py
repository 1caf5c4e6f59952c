"""De una tabla con texto y faltantes a los números que necesita una red."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from rbmlib.tables.schema import Schema
from rbmlib.tables.values import as_table

MAX_LEVELS = 10


def make_preparation(table: pd.DataFrame) -> Pipeline:
    """Un transformador sin ajustar para esas columnas. De ``table`` solo toma su descripción, un ``Schema``.

    Un número que falta se cambia por la mediana, y una columna más anota que faltaba. Un texto da un indicador
    por categoría, y faltar es una de ellas; si hay más de diez, las menos frecuentes comparten el décimo.

    >>> table = pd.DataFrame({"edad": [20, None, 40], "casa": ["propia", "alquiler", "propia"]})
    >>> make_preparation(table).fit_transform(table).tolist()
    [[20.0, 0.0, 0.0, 1.0], [30.0, 1.0, 1.0, 0.0], [40.0, 0.0, 0.0, 1.0]]
    """
    schema = Schema.of(as_table(table)).usable()
    numeric = [column.numeric for column in schema.columns]
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False)
    words = make_pipeline(FunctionTransformer(_as_words), encoder)
    columns = ColumnTransformer([("números", imputer, numeric), ("textos", words, [not flag for flag in numeric])])
    return make_pipeline(Reader(schema), columns)


class Reader(TransformerMixin, BaseEstimator):
    """Lee las filas con ``schema`` y numera sus columnas, porque scikit-learn no admite cualquier nombre."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        return self.schema.read(X).set_axis(range(len(self.schema.columns)), axis=1)


def _as_words(table: pd.DataFrame) -> pd.DataFrame:
    return table.where(table.notna(), "").map(str)
