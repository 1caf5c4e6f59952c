"""Lo que se descarga. Las tablas van en xlsx, que se abre igual con cualquier configuración regional."""

import io
from numbers import Real
from typing import Any

import pandas as pd
import streamlit as st
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from rbmlib import RestrictedBoltzmannMachine

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SLOW_CELLS = 500_000


def table_button(label: str, table: pd.DataFrame, filename: str) -> None:
    """Un botón que escribe el xlsx cuando se pulsa."""
    st.download_button(label, lambda: to_xlsx(table), filename, XLSX, on_click="ignore")
    if table.size > SLOW_CELLS:
        st.caption(f"Son {table.size / 1e6:.1f} millones de celdas: cuenta unos diez segundos por millón.")


def model_button(model: RestrictedBoltzmannMachine) -> None:
    """Un botón que descarga el archivo del modelo."""
    st.download_button("Guardar el modelo", lambda: _model_bytes(model), "modelo_rbm.npz", on_click="ignore")


def to_xlsx(table: pd.DataFrame) -> bytes:
    """La tabla como libro de Excel. Un texto queda marcado como texto aunque empiece por «=»."""
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("datos")

    def cell(value: Any) -> Any:
        if isinstance(value, Real):
            return None if value != value else value
        if pd.isna(value) is True:
            return None
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
        text.data_type, text.quotePrefix = "s", text.data_type != "s"
        return text

    sheet.append([cell(name) for name in table.columns])
    for row in table.astype(object).itertuples(index=False, name=None):
        sheet.append([cell(value) for value in row])
    book.save(file)
    return file.getvalue()


def beside(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Las columnas de ambas tablas. Si un nombre se repite, el de la izquierda se marca como anterior."""
    taken, names = {*left, *right}, {}
    for name in left.columns.intersection(right.columns):
        new = name
        while new in taken:
            new += " (anterior)"
        taken.add(new)
        names[name] = new
    return left.rename(columns=names).join(right)


def _model_bytes(model: RestrictedBoltzmannMachine) -> bytes:
    model.save_model(file := io.BytesIO())
    return file.getvalue()
