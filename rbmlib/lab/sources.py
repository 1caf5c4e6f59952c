"""De dónde sale la tabla: del libro o de un archivo, cuyas dudas se resuelven con un botón."""

import io
from typing import Any

import streamlit as st

from rbmlib.datasets import TableError, load_credit, simulate_mortgages
from rbmlib.lab import state
from rbmlib.lab.dataset import MAX_COLUMNS, MAX_ROWS, Dataset
from rbmlib.lab.messages import notice
from rbmlib.tables.reading import read_table

OWN_FILE = "Un archivo mío"
SHIPPED = {"Créditos reales": load_credit, "Hipotecas simuladas": lambda: simulate_mortgages(3000)}
MAX_MEGABYTES = 30


def current_dataset() -> Dataset | None:
    """Dibuja la elección de la tabla y la devuelve, si se pudo leer."""
    options = [*SHIPPED, OWN_FILE]
    source = state.control(st.radio, "¿Con qué datos trabajas?", "source", options[0], options=options, horizontal=True)
    if source in SHIPPED:
        return state.cached("shipped", source, lambda: Dataset.of(source, SHIPPED[source](), "impago"))
    limits = f"hasta {MAX_MEGABYTES} MB, {MAX_ROWS} filas y {MAX_COLUMNS} columnas"
    state.upload(f"Un CSV, un TSV o un xlsx, con los nombres de las columnas en una fila ({limits})", "file", _receive)
    if (file := state.get("file")) is None:
        return None
    decisions = state.get("decisions")
    with st.spinner("Leyendo el archivo…"):
        result = state.cached("read", (file, decisions), lambda: _read(file[0], file[1], decisions))
    if isinstance(result, ValueError):
        _ask(file[0], result, decisions)
    if decisions:
        st.text("Decidiste " + "; ".join(goal for goal, _ in decisions) + ".")
        st.button("Deshacer estas decisiones", on_click=state.put, args=("decisions", []))
    return result if isinstance(result, Dataset) else None


def _receive(name: str, data: bytes) -> None:
    state.put("file", (name, data))
    state.put("decisions", [])


def _read(name: str, data: bytes, decisions: list[tuple[str, dict[str, Any]]]) -> Dataset | ValueError:
    if len(data) > MAX_MEGABYTES * 10**6:
        return ValueError(f"El archivo pasa de {MAX_MEGABYTES} MB, que es el límite del laboratorio.")
    options: dict[str, Any] = {}
    for _, fix in decisions:
        options = _merge(options, fix)
    try:
        return Dataset.of(name, read_table(io.BytesIO(data), **options))
    except ValueError as error:
        return error.with_traceback(None)


def _merge(old: Any, new: Any) -> Any:
    """Las listas y los diccionarios se acumulan; lo demás se sustituye."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) else new


def _ask(name: str, error: ValueError, decisions: list[tuple[str, dict[str, Any]]]) -> None:
    problem, fixes = (error.problem, error.fixes) if isinstance(error, TableError) else (str(error), {})
    notice(f"No se pudo usar «{name}». {problem}", "error")
    for place, (goal, fix) in enumerate(fixes.items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            chosen = [*decisions, (goal, fix)]
            st.button("Elegir", key=f"rbmlab_fix_{place}", on_click=state.put, args=("decisions", chosen))
            st.text(goal[0].upper() + goal[1:])
