"""Las filas sintéticas de una RBM: pedirlas, con condiciones o sin ellas, y compararlas con las reales."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from rbmlab import state
from rbmlab.dataset import Dataset
from rbmlab.downloads import table_button
from rbmlab.figures import compare_pair, show
from rbmlab.messages import as_text, how_to_read, metrics, notice, preview
from rbmlab.model_page import Run
from rbmlab.new_rows import absent_columns, as_trained
from rbmlib.fidelity import MIN_ROWS, fidelity

MAX_COMPARED = 2000
SETTINGS: state.Settings = {"n_samples": ("Cuántas filas", 500, 1, 10_000, "Hasta 10 000.")}
Ranges = dict[str, tuple[float, float]]


def synthetic_view(run: Run, dataset: Dataset | None) -> None:
    """Los controles, las filas y su comparación."""
    how_to_read(
        "El modelo inventa estas filas. Deben parecerse a las reales en conjunto, no una a una. No garantizan el "
        "anonimato: repiten tus categorías, y alguna puede coincidir con una real.",
        7,
    )
    amount, columns = st.columns([1, 3])
    settings = state.numbers(SETTINGS, "synthetic", [amount])
    with columns:
        given, ranges = _conditions(run)
    ready = settings is not None and all(low <= high for low, high in ranges.values())
    if st.button("Generar", type="primary", disabled=not ready) and ready and settings:
        state.put("synthetic", None)  # si falla, no quedan a la vista las anteriores
        state.put("fidelity", None)
        state.put("synthetic", (run, _generate(run, settings["n_samples"], given, ranges), given, ranges))
    author, rows, given, ranges = state.get("synthetic") or (None, pd.DataFrame(), {}, {})
    if author is not run:
        return
    terms = [f"«{name}» es {as_text(value)}" for name, value in given.items()]
    terms += [
        f"«{name}» {sign} {end:.15g}"
        for name, ends in ranges.items()
        for sign, end in zip("≥≤", ends, strict=True)
        if np.isfinite(end)
    ]
    notice(f"Filas sintéticas: {len(rows)}" + (f", en las que {' y '.join(terms)}." if terms else "."))
    preview(rows, numbered=False)
    real = real_rows(run, dataset)

    def build() -> pd.DataFrame:
        return pd.DataFrame({name: real.like(name, rows[name]) for name in rows}) if real else rows

    table_button("Descargar las filas sintéticas", "filas_sinteticas.xlsx", len(rows), build)
    if real:
        _compare(run, real, rows, given, ranges)


def real_rows(run: Run, dataset: Dataset | None) -> Dataset | None:
    """La tabla con la que se juzga el modelo: la suya o, si viene de un archivo, la actual, cuando le sirve."""
    if (real := run.dataset or dataset) and not absent_columns(run, real):
        return real
    notice("Para compararlo con filas reales, elige en «Datos» una tabla con sus columnas.")
    return None


def _conditions(run: Run) -> tuple[dict[str, Any], Ranges]:
    given, ranges, columns = {}, {}, run.columns
    label = "Columnas que deben cumplir una condición"
    for name in state.choose_several(label, f"conditions_{hash(tuple(columns))}", list(columns)):
        title, first, second = st.columns(3, vertical_alignment="center")
        title.text(name)
        look: dict[str, Any] = {"label_visibility": "collapsed"}
        if levels := columns[name].levels:
            look |= {"options": levels, "format_func": as_text}
            given[name] = state.control(first.selectbox, "Valor", f"given_{name}", levels[0], **look)
            continue
        low = state.decimal(first, "Desde", f"from_{name}", empty=-np.inf, placeholder="Desde", **look)
        high = state.decimal(second, "Hasta", f"to_{name}", empty=np.inf, placeholder="Hasta", **look)
        if not low <= high:
            st.error("Escribe dos números en orden, o solo uno, y sin separador de miles: 1250, 1,25 o 6 %.")
        if (low, high) != (-np.inf, np.inf):
            ranges[name] = low, high
    return given, ranges


def _meets(table: pd.DataFrame, given: dict[str, Any], ranges: Ranges) -> np.ndarray:
    tests = [table[name] == value for name, value in given.items()]
    tests += [table[name].astype(float).between(*ends) for name, ends in ranges.items()]
    return np.all([np.ones(len(table), bool), *tests], axis=0)


def _generate(run: Run, n_rows: int, given: dict[str, Any], ranges: Ranges) -> pd.DataFrame:
    bar, found = st.progress(0.0, "Generando filas…"), []

    def where(table: pd.DataFrame) -> np.ndarray:
        found.append((passed := _meets(table.rename(columns=str), {}, ranges)).sum())
        bar.progress(min(sum(found) / n_rows, 1.0), "Buscando filas que cumplan la condición…")
        return passed

    try:
        rows = run.model.generate_samples(n_rows, given=given or None, where=where if ranges else None)
    finally:
        bar.empty()
    return pd.DataFrame(rows).set_axis(list(run.columns), axis=1).infer_objects()


def _compare(run: Run, dataset: Dataset, rows: pd.DataFrame, given: dict[str, Any], ranges: Ranges) -> None:
    def measure() -> tuple[pd.DataFrame, pd.DataFrame, Any]:
        tables = as_trained(run, dataset.table)[0], rows
        real, fake = (run.model.schema_.read(table).rename(columns=str) for table in tables)
        alike = _meets(real, given, ranges)
        held = np.isin(np.arange(len(real)), run.model.validation_rows_) if run.dataset else np.ones(len(real), bool)
        if min((alike & held).sum(), len(fake)) < MIN_ROWS:
            return real[alike], fake, None
        unseen = real[alike & held].sample(frac=1, random_state=0)[:MAX_COMPARED]
        return real[alike], fake, fidelity(fake[:MAX_COMPARED], unseen, real[~held] if run.dataset else None)

    st.subheader("Frente a las reales" + " que cumplen la condición" * bool(given or ranges), anchor=False)
    with st.spinner("Comparando…"):
        real, fake, figures = state.cached("fidelity", dataset.digest, measure)
    if figures is None:
        st.caption(f"Medir el parecido exige {MIN_ROWS} filas sintéticas, y otras tantas reales que el modelo no vio.")
    else:
        _fidelity(figures)
    if real.empty:
        return
    names, (left, right) = list(real), st.columns(2)
    free = [name for name in names if name not in given] or names
    x = left.selectbox("Compara esta columna", names, names.index(free[0]))
    y = right.selectbox("Con esta otra", names, names.index(free[-1]))
    show(compare_pair(real, fake, x, y), "pair")
    how_to_read("Si el modelo aprendió estas columnas, las dos nubes se parecen.", 7)


def _fidelity(figures: Any) -> None:
    values = {
        "Distancia por columna": f"{figures.marginals:.3f}",
        "Error de las correlaciones": f"{figures.dependence:.3f}".replace("nan", "—"),
        "AUC al distinguirlas": f"{figures.detection:.2f}",
    }
    caveat = "Si el modelo se entrenó con esta misma tabla, las cifras son optimistas."
    if hasattr(figures, "nearest"):
        values["Distancia a la fila más cercana"] = f"{figures.nearest:.3f}"
        caveat = (
            f"Se miden con filas que el modelo no vio, que quedan a {figures.nearest_held_out:.3f} de la más cercana "
            "del entrenamiento: si las sintéticas quedan mucho más cerca, el modelo copia."
        )
    metrics(values)
    how_to_read(f"Las dos primeras cifras son mejores cerca de 0. Con un AUC de 0.5 no se distinguen. {caveat}", 7)
