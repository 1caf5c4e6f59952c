"""Avisos y tablas. Lo que escribió el usuario nunca pasa por Markdown, y a él no le llega Python ni inglés."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from rbmlib import ColumnWarning, DataError

PREVIEW_ROWS = 100
_WARNINGS = threading.Lock()  # los avisos de Python son de todas las sesiones


def notice(text: str, kind: str = "info") -> None:
    """Un recuadro ``info``, ``warning`` o ``error`` cuyo texto se muestra tal cual."""
    role = "status" if kind == "info" else "alert"
    st.html(f'<div class="rbmlab-notice rbmlab-{kind}" role="{role}">{escape(text)}</div>')


def how_to_read(text: str, chapter: int) -> None:
    """La línea que explica un resultado y remite al libro."""
    st.caption(f"{text} Más en el capítulo {chapter}.")


def metrics(values: dict[str, str]) -> None:
    """Hasta cuatro cifras, cada una bajo su rótulo."""
    for slot, (label, value) in zip(st.columns(4), values.items(), strict=False):
        slot.metric(label, value)


def preview(table: pd.DataFrame, numbered: bool = True) -> None:
    """Las primeras filas de una tabla, con su número."""
    shown, height = table.head(PREVIEW_ROWS).rename_axis("fila n.º"), 38 + 35 * min(len(table), 7)
    st.dataframe(shown, hide_index=not numbered, height=height, placeholder="—")


def as_text(value: object) -> str:
    """Un 1 se llama «1» aunque su columna sea de decimales."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def marked_columns(marks: pd.DataFrame) -> list[str]:
    """Para cada fila, los nombres de sus columnas marcadas."""
    return [", ".join(marks.columns[row]) for row in marks.to_numpy()]


def listed(names: Iterable[object]) -> str:
    """Los nombres entre comillas."""
    return ", ".join(f"«{name}»" for name in names)


@contextmanager
def guarded() -> Iterator[None]:
    """Convierte un fallo del bloque en una frase, y deja que siga el resto de la página."""
    try:
        yield
    except DataError as error:
        advice = " Cambia cómo se lee en «Datos»." if error.advice and error.column is not None else ""
        notice(error.problem + advice, "error")
    except Exception:
        logging.getLogger(__name__).exception("Fallo inesperado en el laboratorio")
        notice("No se pudo completar este paso. El detalle está en la terminal donde abriste el laboratorio.", "error")


def with_warnings(compute: Callable[[], Any]) -> tuple[Any, list[str]]:
    """El resultado de ``compute`` y, sin repetir, lo que la biblioteca avisó sobre alguna columna."""
    with _WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ColumnWarning)
        result = compute()
    problems = [warning.message.problem for warning in caught if isinstance(warning.message, ColumnWarning)]
    return result, list(dict.fromkeys(problems))
