"""Avisos y tablas. Lo que escribió el usuario nunca pasa por Markdown, y a él no le llega Python ni inglés."""

import logging
import re
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

PREVIEW_ROWS = 100
WITHOUT_CODE = {  # lo que la biblioteca dice a quien programa, y cómo se dice aquí
    r"Conviértela, o lee el archivo con read_table": "Cambia cómo se lee en «Datos»",
    r": lee el archivo con read_table": ": cambia cómo se lee",
    r"que fit no vio": "que el entrenamiento no vio",
    r"no activan ningún nivel": "no se tienen en cuenta",
    r"^X tiene": "La tabla tiene",
    r"^y tiene": "La etiqueta tiene",
    r"^given no": "La condición no",
    r"cumplen where: la condición (.*) Si pide.*": r"cumplen la condición, que \1",
    r"(?s)Un archivo hecho con pickle.*": "Elige uno que haya salido de «Guardar el modelo».",
    r"contiene una Bayes\w+, y no.*": "guarda un modelo de otra clase, que solo se abre desde Python.",
}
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


def plain(message: str) -> str:
    """Un mensaje de la biblioteca, sin nombres de Python."""
    for pattern, wording in WITHOUT_CODE.items():
        message = re.sub(pattern, wording, message)
    return message


def explain(error: Exception) -> str:
    """La frase de un error que lanzó rbmlib a propósito. Cualquier otro va a la terminal."""
    origin = traceback.extract_tb(error.__traceback__)[-1]
    ours = Path(origin.filename).is_relative_to(Path(__file__).parents[1]) and str(origin.line).startswith("raise")
    if ours and isinstance(error, ValueError | FloatingPointError):
        return plain(str(error))
    logging.getLogger(__name__).error("Fallo inesperado en el laboratorio", exc_info=error)
    return "No se pudo completar este paso. El detalle está en la terminal donde abriste el laboratorio."


@contextmanager
def guarded() -> Iterator[None]:
    """Convierte un fallo del bloque en una frase, y deja que siga el resto de la página."""
    try:
        yield
    except Exception as error:
        notice(explain(error), "error")


def with_warnings(compute: Callable[[], Any]) -> tuple[Any, list[str]]:
    """El resultado de ``compute`` y, sin repetir, lo que la biblioteca avisó sobre alguna columna."""
    with _WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result = compute()
    texts = dict.fromkeys(str(warning.message) for warning in caught)
    return result, [plain(text) for text in texts if text.startswith("La columna")]
