"""Las figuras de Plotly dentro de la página."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from rbmlib.plots import BLUE, ORANGE
from rbmlib.plots.interactive import plain_text, styled
from rbmlib.tables.kinds import FEW_VALUES
from rbmlib.tables.values import is_number

MAX_BARS = 20


def show(figure: go.Figure, name: str) -> None:
    """Dibuja la figura con el estilo del libro y sin la barra de Plotly, que está en inglés."""
    figure.update_layout(paper_bgcolor="white", plot_bgcolor="white", font_color="#242424")
    st.plotly_chart(
        figure, theme=None, key=f"rbmlab_figure_{name}", config={"displayModeBar": False, "showTips": False}
    )


def compare_column(real: pd.Series, synthetic: pd.Series) -> go.Figure:
    """La distribución de una columna en ambas tablas: acumulada si es una cantidad, y en barras si no."""
    figure, levels = go.Figure(), np.linspace(0.5, 99.5, 199)
    continuous = is_number(real) and real.nunique() > FEW_VALUES
    common = real.value_counts().index[:MAX_BARS]
    for name, column, color in (("reales", real.dropna(), BLUE), ("sintéticas", synthetic.dropna(), ORANGE)):
        if continuous:
            figure.add_scatter(x=column.quantile(levels / 100), y=levels, name=name, line_color=color)
        else:
            shares = 100 * column.value_counts(normalize=True).reindex(common, fill_value=0)
            labels = [plain_text(f"{level:.15g}" if is_number(real) else str(level)) for level in common]
            figure.add_bar(x=labels, y=shares, name=name, marker_color=color)
    figure.update_xaxes(title="valor", type="linear" if continuous else "category")
    return styled(figure.update_yaxes(title="% de filas hasta ese valor" if continuous else "% de filas"), height=320)
