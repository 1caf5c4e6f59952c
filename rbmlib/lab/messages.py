"""Avisos y tablas. Lo que escribió el usuario nunca pasa por Markdown."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import pandas as pd
import streamlit as st

CHAPTERS = {
    3: "La máquina de Boltzmann restringida",
    6: "Medir un modelo",
    7: "Una RBM para datos de crédito",
    9: "Una red neuronal bayesiana con emcee",
    10: "Cuándo creerle a emcee",
    11: "Clasificar imágenes con incertidumbre",
}
PREVIEW_ROWS = 100


def notice(text: str, kind: str = "info") -> None:
    """Un recuadro ``info``, ``warning`` o ``error`` cuyo texto se muestra tal cual."""
    role = "status" if kind == "info" else "alert"
    st.html(f'<div class="rbmlab-notice rbmlab-{kind}" role="{role}">{escape(text)}</div>')


def how_to_read(text: str, chapter: int) -> None:
    """La línea que explica un resultado y remite al libro."""
    st.caption(f"{text} Capítulo {chapter}, «{CHAPTERS[chapter]}».")


def preview(table: pd.DataFrame, n_rows: int = PREVIEW_ROWS) -> None:
    """Las primeras filas de una tabla."""
    height = 38 + 35 * min(len(table), 7)
    st.dataframe(table.head(n_rows), hide_index=True, height=height, placeholder="—")


@contextmanager
def guarded() -> Iterator[None]:
    """Convierte un fallo del bloque en una frase, y deja que siga el resto de la página."""
    try:
        yield
    except ValueError as error:
        notice(str(error), "error")
    except Exception:
        logging.getLogger(__name__).exception("Fallo inesperado en el laboratorio")
        notice("No se pudo completar este paso. El detalle está en la terminal donde abriste el laboratorio.", "error")
