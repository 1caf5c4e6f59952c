"""Lo que comparten las figuras de Plotly: el estilo, el deslizador y los rótulos."""

from collections.abc import Mapping
from html import escape
from typing import Any

import plotly.graph_objects as go

from rbmlib.plots.style import BLUE, GREEN, ORANGE, PINK, RED, SKY


def styled(figure: go.Figure, title: str = "", height: int = 380) -> go.Figure:
    """Da a una figura de Plotly el estilo del libro, y la devuelve."""
    return figure.update_layout(
        template="simple_white",
        colorway=[BLUE, RED, GREEN, ORANGE, PINK, SKY],
        title_text=title,
        title_font_size=15,
        height=height,
        margin={"l": 60, "r": 20, "t": 70 if title else 30, "b": 50},
    )


def add_slider(figure: go.Figure, prefix: str, steps: Mapping[Any, list], start: Any) -> go.Figure:
    """Añade un deslizador, puesto en ``start``. ``steps`` asocia cada rótulo con los argumentos de ``restyle``."""
    slider = {
        "active": list(steps).index(start),
        "currentvalue": {"prefix": prefix},
        "pad": {"t": 55},
        "steps": [{"label": str(label), "method": "restyle", "args": args} for label, args in steps.items()],
    }
    return figure.update_layout(sliders=[slider])


def plain_text(label: str) -> str:
    """Plotly interpreta etiquetas HTML y fórmulas entre signos de dólar; un nombre debe seguir siendo texto."""
    return escape(label, quote=False).replace("$", "&#36;")
