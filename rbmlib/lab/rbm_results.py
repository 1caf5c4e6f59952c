"""Lo que da una RBM: diagnósticos, características y filas sintéticas."""

from typing import Any

import pandas as pd
import streamlit as st

from rbmlib import RestrictedBoltzmannMachine, create_rbm_visualizations
from rbmlib.lab import state
from rbmlib.lab.dataset import Dataset
from rbmlib.lab.downloads import beside, table_button
from rbmlib.lab.figures import compare_column, show
from rbmlib.lab.messages import how_to_read, notice, preview
from rbmlib.rbm.features import feature_names

MAX_SYNTHETIC = 10_000
READINGS = {
    "learning_curve": (
        "La pseudoverosimilitud de validación debe subir; si baja mientras sube la de entrenamiento, hay sobreajuste. "
        "Reconstruir bien no basta para ser un buen modelo.",
        6,
    ),
    "activations_dist": ("Cerca de 0 o de 1, una unidad distingue unas filas de otras; cerca de 0.5, duda.", 3),
    "reconstruction_comparison": (
        "Cuanto más cerca de la diagonal quedan los puntos, y más altas las barras, más retiene la capa oculta.",
        7,
    ),
    "weights_heatmap": ("Cada columna es una unidad oculta: los niveles rojos la encienden y los azules la apagan.", 3),
}


def show_results(model: RestrictedBoltzmannMachine, dataset: Dataset) -> None:
    """Las tres pestañas de resultados."""
    with st.spinner("Preparando los resultados…"):
        figures, enriched, unseen = state.cached("rbm_results", (model, dataset.digest), lambda: _apply(model, dataset))
    if unseen:
        notice(f"{unseen} Las características de esas filas no tienen en cuenta esa celda.", "warning")
    diagnostics, features, synthetic = st.tabs(["Diagnóstico", "Características", "Filas sintéticas"])
    with diagnostics:
        for name, reading in READINGS.items():
            show(figures[name], name)
            how_to_read(*reading)
    with features:
        how_to_read(
            "Las columnas RBM_H1, RBM_H2, … son la probabilidad de que cada unidad oculta se "
            "encienda con esa fila. No siempre predicen mejor que las variables originales.",
            7,
        )
        original, learned = st.columns(2)
        with original:
            preview(dataset.table)
        with learned:
            preview(enriched.iloc[:, dataset.table.shape[1] :])
        table_button("Descargar la tabla con sus características", enriched, "caracteristicas.xlsx")
    with synthetic:
        _synthetic_rows(model, dataset.table[model.encoder_.column_labels()])


def _apply(model: RestrictedBoltzmannMachine, dataset: Dataset) -> tuple[dict[str, Any], pd.DataFrame, str]:
    table, unseen = dataset.table, ""
    if absent := [f"«{name}»" for name in model.encoder_.column_labels() if name not in table.columns]:
        raise ValueError(f"El modelo usa columnas que esta tabla no tiene: {', '.join(absent)}. Cambia de datos.")
    hidden = pd.DataFrame(model.transform(table), columns=feature_names(model.model_.n_hidden))
    try:
        model.free_energy(table)  # rechaza los valores nuevos, que transform solo avisa en la terminal
    except ValueError as error:
        unseen = str(error).replace("que fit no vio", "que el entrenamiento no vio")
    return create_rbm_visualizations(model, table), beside(table, hidden), unseen


def _synthetic_rows(model: RestrictedBoltzmannMachine, real: pd.DataFrame) -> None:
    how_to_read(
        "El modelo inventa estas filas. Deben parecerse a las reales en conjunto, no una a una. No garantizan el "
        "anonimato: repiten tus categorías, y alguna puede coincidir con una real.",
        7,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = f"Cuántas filas (hasta {MAX_SYNTHETIC})"
        n_rows = state.control(st.number_input, label, "n_rows", 500, min_value=1, max_value=MAX_SYNTHETIC, width=240)
        pressed = st.button("Generar", type="primary")
    if pressed:
        with st.spinner("Generando filas…"):
            state.put("synthetic", (model, pd.DataFrame(model.generate_samples(n_rows)).set_axis(real.columns, axis=1)))
    author, rows = state.get("synthetic", (None, None))
    if author is not model:
        return
    for side, title, table in zip(st.columns(2), ("Reales", "Sintéticas"), (real, rows), strict=True):
        with side:
            st.subheader(f"{title} ({len(table)})", anchor=False)
            preview(table)
    table_button("Descargar las filas sintéticas", rows, "filas_sinteticas.xlsx")
    name = st.selectbox("Compara una columna", list(real.columns))
    column = model.encoder_.schema.columns[real.columns.get_loc(name)]
    show(compare_column(*(pd.Series(column.read(table[name])) for table in (real, rows))), "comparison")
    how_to_read("Si el modelo aprendió esta columna, las dos distribuciones casi coinciden.", 7)
