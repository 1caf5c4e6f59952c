"""Las figuras de Plotly dentro de la página."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from rbmlab.dataset import MAX_CLASSES
from rbmlab.messages import as_text
from rbmlib.plots import BLUE, ORANGE, SKY
from rbmlib.plots.interactive import plain_text, styled

MAX_LEVELS = 20
MIN_POINTS, MAX_POINTS = 100, 1000


def show(figure: go.Figure, name: str) -> None:
    """Dibuja la figura con el estilo del libro y sin la barra de Plotly, que está en inglés."""
    figure.update_layout(paper_bgcolor="white", plot_bgcolor="white", font_color="#242424")
    st.plotly_chart(
        figure, theme=None, key=f"rbmlab_figure_{name}", config={"displayModeBar": False, "showTips": False}
    )


def compare_pair(real: pd.DataFrame, synthetic: pd.DataFrame, x: str, y: str) -> go.Figure:
    """Dos columnas, una frente a otra, con igual número de filas de cada tabla, si no son muy pocas."""
    n_points = np.clip(min(len(real), len(synthetic)), MIN_POINTS, MAX_POINTS)
    left, right = (table.sample(frac=1, random_state=0)[:n_points] for table in (real, synthetic))
    titles = [f"reales: {len(left)} de {len(real)}", f"sintéticas: {len(right)} de {len(synthetic)}"]
    figure = make_subplots(1, 2, shared_xaxes="all", shared_yaxes=True, subplot_titles=titles)
    points, places, rng = pd.concat([left, right]), [], np.random.default_rng(0)
    for name, update in ((x, figure.update_xaxes), (y, figure.update_yaxes)):
        if real[name].dtype == float and points[name].nunique() > MAX_CLASSES:
            low, high = points[name].quantile([0.005, 0.995])  # un valor extremo aplastaría a los demás
            update(range=[low - (high - low) / 20, high + (high - low) / 20])
            places.append(points[name].to_numpy(float))
        else:  # las categorías se dispersan un poco
            common = points[name].value_counts().index[:MAX_LEVELS]
            common = common.sort_values() if common.dtype == float else common
            update(tickvals=list(range(len(common))), ticktext=[plain_text(as_text(level)) for level in common])
            codes = common.get_indexer(points[name])
            places.append(np.where(codes < 0, np.nan, codes + rng.uniform(-0.3, 0.3, len(codes))))
    panels = np.hsplit(np.array(places), [len(left)])
    for side, (color, (u, v)) in enumerate(zip((BLUE, ORANGE), panels, strict=True), start=1):
        marker = {"color": color, "size": 5, "opacity": 0.5}
        figure.add_scatter(x=u, y=v, mode="markers", marker=marker, hoverinfo="skip", row=1, col=side)
    figure.update_xaxes(title=plain_text(x)).update_yaxes(title=plain_text(y), col=1)
    return styled(figure).update_layout(showlegend=False)


def band(predictions: pd.DataFrame, truth: pd.Series) -> go.Figure:
    """El valor real de cada fila frente a su predicción, con el intervalo de esta detrás."""
    mean = predictions["predicción"]
    bars = {"array": predictions["hasta"] - mean, "arrayminus": mean - predictions["desde"], "width": 0}
    figure = go.Figure().add_scatter(
        x=mean, y=mean, error_y=bars | {"color": SKY, "thickness": 1}, marker_size=3, name="predicción y banda del 90 %"
    )
    figure.add_scatter(x=mean, y=truth, marker_size=5, name="valor real").update_traces(mode="markers")
    return styled(figure.update_xaxes(title="predicción").update_yaxes(title=plain_text(str(truth.name))), height=420)
