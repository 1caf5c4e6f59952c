"""Las cuatro figuras de diagnóstico de una RBM, en Plotly."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rbmlib.models.features import RBMFeatures
from rbmlib.models.features import feature_names as hidden_names
from rbmlib.models.machine import INACTIVE, RestrictedBoltzmannMachine
from rbmlib.plots.interactive import plain_text, styled
from rbmlib.plots.style import BLUE, GRAY, GREEN, RED

DOTTED = {"color": GRAY, "dash": "dot"}
MAX_POINTS = 300
MAX_PANELS = 15
MAX_LABELLED_UNITS = 300


def learning_curve(history: dict[str, list], baseline: float | None = None) -> go.Figure:
    """El error de reconstrucción y la pseudoverosimilitud de cada época."""
    figure = make_subplots(1, 2, horizontal_spacing=0.22)
    for prefix, name, color, dash in (
        ("", "entrenamiento", BLUE, "solid"),
        ("val_", "validación", RED, "dash"),
    ):
        if errors := history.get(prefix + "reconstruction_error"):
            look = {"name": name, "legendgroup": name, "line": {"color": color, "dash": dash}}
            figure.add_scatter(x=list(range(1, len(errors) + 1)), y=errors, row=1, col=1, **look)
            pseudo = history.get(prefix + "pseudo_log_likelihood")
            figure.add_scatter(x=history.get("metric_epochs"), y=pseudo, showlegend=False, row=1, col=2, **look)
    if baseline is not None:
        ends = [1, len(history["reconstruction_error"])]
        figure.add_scatter(x=ends, y=[baseline] * 2, mode="lines", line=DOTTED, name="predecir la media")
    figure.update_xaxes(title="época").update_yaxes(title="log-pseudoverosimilitud", col=2)
    figure.update_yaxes(title="error de reconstrucción", rangemode="tozero", col=1)
    return styled(figure, "Curva de aprendizaje").update_layout(legend={"orientation": "h", "y": -0.25})


def weights_heatmap(W: np.ndarray, labels: list[str]) -> go.Figure:
    """W, con una fila por unidad visible."""
    limit = float(np.quantile(np.abs(W), 0.995))
    rows = list(range(len(W)))
    figure = go.Figure().add_heatmap(
        z=W.astype(np.float32),
        y=_distinct(labels),
        x=hidden_names(W.shape[1]),
        colorscale="RdBu_r",
        zmin=-limit,
        zmax=limit,
        colorbar={"title": "peso", "lenmode": "pixels", "len": 220, "y": 1, "yanchor": "top"},
        hovertemplate="%{y}<br>%{x}: %{z:.2f}<extra></extra>",
    )
    step = -(-len(W) // MAX_LABELLED_UNITS)
    figure.update_yaxes(type="category", autorange="reversed", tickfont_size=10)
    figure.update_yaxes(tickvals=rows[::step], ticktext=labels[::step])
    figure.update_xaxes(title="unidad oculta", nticks=5, tickangle=0)
    return styled(figure, "Pesos entre unidades visibles y ocultas", max(380, 180 + 11 * len(rows[::step])))


def _label_by_column(heatmap: go.Figure, names: list[str], sizes: np.ndarray) -> go.Figure:
    """Una franja y un rótulo por columna de la tabla. El nivel de cada unidad se lee al pasar el cursor."""
    if sizes.max() == 1 or len(names) > MAX_LABELLED_UNITS:
        return heatmap
    ends = np.cumsum(sizes) - 0.5
    centers = ends - sizes / 2 + 0.2  # justo sobre una fila, el rótulo sustituiría al de su nivel bajo el cursor
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "opacity": 1, "line": {"color": "black", "width": 1}}
    row_height = max(5, 13 / (np.diff(centers).min(initial=np.inf)))
    return heatmap.update_yaxes(tickvals=centers, ticktext=names, ticks="", tickfont_size=12).update_layout(
        shapes=[{**line, "y0": end, "y1": end} for end in ends[:-1]],
        title_text="Pesos: una franja por variable<br><sup>Una fila por nivel; los números crecen hacia abajo</sup>",
        height=int(np.clip(150 + row_height * sizes.sum(), 380, 180 + 13 * MAX_LABELLED_UNITS)),
    )


def activations_dist(activations: np.ndarray) -> go.Figure:
    """El histograma de las probabilidades ocultas."""
    counts, edges = np.histogram(activations, 40, (0, 1))
    figure = go.Figure().add_bar(x=(edges[1:] + edges[:-1]) / 2, y=100 * counts / counts.sum(), marker_color=BLUE)
    figure.update_xaxes(title="probabilidad de la unidad oculta").update_yaxes(title="% de las activaciones")
    figure.add_vline(INACTIVE, line=DOTTED, line_width=2, opacity=1)
    share = 100 * np.mean(activations < INACTIVE)
    return styled(figure, f"Activaciones ocultas: el {share:.0f} % está por debajo de {INACTIVE}")


def reconstruction_comparison(
    real: pd.DataFrame, rebuilt: pd.DataFrame, names: list[str], numeric: list[bool]
) -> go.Figure:
    """Un panel por columna, hasta 15: cada número frente a su reconstrucción, o los aciertos de un texto."""
    varied = [i for i in range(len(names)) if real.iloc[:, i].nunique() > 1] or [0]
    shown = sorted(varied, key=lambda i: not numeric[i])[:MAX_PANELS]
    n_rows = -(-len(shown) // 3)
    titles = [names[i] for i in shown]
    figure = make_subplots(n_rows, 3, subplot_titles=titles, horizontal_spacing=0.1, vertical_spacing=0.5 / n_rows)
    for place, i in enumerate(shown):
        panel = {"row": place // 3 + 1, "col": place % 3 + 1}
        known = real.iloc[:, i].notna().to_numpy()
        x, y = real.iloc[known, i], rebuilt.iloc[known, i]
        if numeric[i]:
            x, y = x.to_numpy(float), y.to_numpy(float)
            figure.add_scatter(x=x, y=y, mode="markers", marker={"color": BLUE, "size": 4}, opacity=0.5, **panel)
            ends = np.sort(x)[:: max(len(x) - 1, 1)]
            figure.add_scatter(x=ends, y=ends, mode="lines", line=DOTTED, **panel)
        else:
            hits = pd.Series(x.to_numpy(object) == y.to_numpy(object)).groupby(x.astype(str).to_numpy()).mean()
            figure.add_bar(x=[plain_text(level) for level in hits.index], y=hits, marker_color=GREEN, **panel)
            figure.update_xaxes(type="category", **panel).update_yaxes(title="aciertos", range=[0, 1], **panel)
    figure.update_traces(name="").update_annotations(font_size=12)
    figure.update_xaxes(tickfont_size=10).update_yaxes(tickfont_size=10, title_font_size=11, title_standoff=2)
    title = "Original (eje horizontal) y reconstrucción (eje vertical)"
    if len(shown) < len(names):
        title += f"<br><sup>{len(shown)} de las {len(names)} columnas</sup>"
    return styled(figure, title, 160 + 160 * n_rows).update_layout(showlegend=False, margin_t=100)


def create_rbm_visualizations(
    rbm: RestrictedBoltzmannMachine | RBMFeatures, X_original: Any, feature_names: Iterable[str] | None = None
) -> dict[str, go.Figure]:
    """Cuatro figuras de Plotly sobre una RBM entrenada y una tabla en sus unidades originales (capítulo 7).

    Las claves son ``learning_curve``, ``weights_heatmap``, ``activations_dist`` y ``reconstruction_comparison``.
    ``feature_names`` rotula las columnas de un arreglo.
    """
    table = rbm.schema_.align(X_original)
    rbm = rbm.machine_ if isinstance(rbm, RBMFeatures) else rbm
    encoder = rbm.encoder_.named(feature_names)
    sample = table.sample(min(len(table), MAX_POINTS), random_state=0)
    names = [plain_text(name) for name in encoder.column_labels()]
    heatmap = weights_heatmap(rbm.model_.W, [plain_text(label) for label in encoder.unit_labels()])
    return {
        "learning_curve": learning_curve(rbm.history_, rbm.reconstruction_error(table).baseline),
        "weights_heatmap": _label_by_column(heatmap, names, encoder.widths),
        "activations_dist": activations_dist(rbm.transform(table)),
        "reconstruction_comparison": reconstruction_comparison(
            rbm.schema_.read(sample),
            pd.DataFrame(rbm.reconstruct(sample)),
            names,
            [column.numeric for column in encoder.schema.columns],
        ),
    }


def _distinct(labels: list[str]) -> list[str]:
    """Plotly funde las filas que comparten rótulo: numera las repetidas."""
    earlier = pd.Series(labels).groupby(labels).cumcount()
    return [f"{label} ({n + 1})" if n else label for label, n in zip(labels, earlier, strict=True)]
