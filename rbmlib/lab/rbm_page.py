"""La página de la RBM: entrenar o abrir un modelo."""

import io
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from rbmlib import RestrictedBoltzmannMachine
from rbmlib.lab import state
from rbmlib.lab.dataset import Dataset
from rbmlib.lab.downloads import model_button
from rbmlib.lab.figures import show
from rbmlib.lab.messages import guarded, notice
from rbmlib.lab.rbm_results import show_results
from rbmlib.plots.diagnostics import learning_curve
from rbmlib.rbm.encoding import Encoder

MAX_UNITS = 2000
MAX_HIDDEN = 200
REDRAWS = 10
SETTINGS: state.Settings = {
    "n_hidden": ("Unidades ocultas", 50, 1, MAX_HIDDEN, "Cada una será una característica de la tabla."),
    "n_epochs": ("Épocas", 100, 1, 1000, "Pasadas completas por los datos. Con pocas filas hacen falta más."),
    "learning_rate": ("Tasa de aprendizaje", 0.02, 0.0001, 0.5, "El tamaño de cada paso. Bájala si la curva oscila."),
    "batch_size": ("Filas por minilote", 64, 8, 1024, "Las filas con que se calcula cada paso."),
    "k_cd": ("Pasos de Gibbs", 3, 1, 25, "Con más pasos el gradiente es más fiel, y el entrenamiento, más lento."),
    "random_state": ("Semilla", 0, 0, 10**6, "La misma semilla da el mismo modelo."),
}


class Run(NamedTuple):
    """Un modelo y su origen. ``data`` identifica los datos con que se entrenó; es ``None`` si viene de un archivo."""

    model: RestrictedBoltzmannMachine
    origin: str
    data: tuple[str, list[str]] | None


def rbm_page(dataset: Dataset) -> None:
    """Los ajustes, el entrenamiento y los resultados."""
    st.text(f"Datos: {dataset.name}, con {len(dataset.table)} filas.")
    training, opening = st.tabs(["Entrenar un modelo", "Abrir un modelo guardado"])
    with training:
        settings, columns = state.numbers(SETTINGS, "rbm", st.columns(3) + st.columns(3)), _columns(dataset)
        data = dataset.digest, columns
        if st.button("Entrenar", type="primary"):
            with guarded():
                state.put("rbm", Run(_train(dataset.table[columns], settings), dataset.name, data))
    with opening, guarded():
        state.upload("Un archivo .npz de «Guardar el modelo»", "model", lambda *file: state.put("model_file", file))
        if file := state.get("model_file"):
            state.put("model_file", None)
            state.put("rbm", Run(_open(file[1]), file[0], None))
    if (run := state.get("rbm")) is None:
        return
    st.header("Resultados", anchor=False)
    current = run.data in (None, data)
    notice(_describe(run) if current else _describe_stale(run), "info" if current else "warning")
    model_button(run.model)
    if current:
        with guarded():
            show_results(run.model, dataset)


def _columns(dataset: Dataset) -> list[str]:
    hidden = state.control(
        st.multiselect,
        "Deja fuera la columna que después quieras predecir; si no, las características llevarán la respuesta",
        f"rbm_left_out_{dataset.digest}",
        [dataset.label] if dataset.label else [],
        options=[name for name in dataset.table.columns if name not in dataset.excluded],
        placeholder="No dejar fuera ninguna",
    )
    return [name for name in dataset.columns if name not in hidden]


def _train(table: pd.DataFrame, settings: dict[str, Any]) -> RestrictedBoltzmannMachine:
    if table.columns.empty:
        raise ValueError("No queda ninguna columna con la que entrenar.")
    n_levels = Encoder.learn(table, np.arange(len(table)), minmax=False, frame=True).groups.n_levels.sum()
    if n_levels > MAX_UNITS:
        raise ValueError(
            f"Las columnas suman {n_levels} categorías y tramos, y el laboratorio admite {MAX_UNITS}. "
            "Quita las que tengan más valores distintos."
        )
    model, total = RestrictedBoltzmannMachine(**settings), settings["n_epochs"]
    bar, curve = st.progress(0.0, "Preparando los datos…"), st.empty()

    def report(history: dict[str, list]) -> None:
        done = len(history["reconstruction_error"])
        bar.progress(done / total, f"Época {done} de {total}. Si tocas un control, el entrenamiento se cancela.")
        if done % max(1, total // REDRAWS) == 0:
            with curve:
                show(learning_curve(history), f"live_{done}")

    try:
        model.fit(table, verbose=False, callback=report)
    finally:
        bar.empty()
        curve.empty()
    return model


def _open(data: bytes) -> RestrictedBoltzmannMachine:
    model = RestrictedBoltzmannMachine.load_model(io.BytesIO(data))
    if not model.encoder_.schema.named:
        raise ValueError("El modelo no tiene los nombres de sus columnas. Guárdalo de nuevo con feature_names.")
    if model.model_.n_hidden > MAX_HIDDEN or model.model_.n_visible > MAX_UNITS:
        raise ValueError(f"El laboratorio abre modelos de hasta {MAX_UNITS} unidades visibles y {MAX_HIDDEN} ocultas.")
    return model


def _describe(run: Run) -> str:
    values = {label: getattr(run.model, name) for name, (label, *_) in SETTINGS.items()}
    used = ", ".join(f"{label[0].lower()}{label[1:]}: {value}" for label, value in values.items() if value is not None)
    if run.data:
        return f"Modelo entrenado con «{run.origin}» ({used})."
    return (
        f"Modelo abierto de «{run.origin}» y aplicado a la tabla actual. La curva de aprendizaje, los pesos y las "
        f"filas sintéticas vienen de los datos con que se entrenó ({used})."
    )


def _describe_stale(run: Run) -> str:
    return (
        f"Los datos o las columnas cambiaron desde que entrenaste con «{run.origin}». Entrena de nuevo, o vuelve a "
        "la elección anterior para ver sus resultados."
    )
