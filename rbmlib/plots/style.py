"""Un solo estilo para todas las figuras, con la paleta de Okabe e Ito, apta para daltónicos."""

from pathlib import Path

import matplotlib.style

BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GRAY = "#666666"


def use_style() -> None:
    """Aplica el estilo del libro a las figuras de Matplotlib que se creen después."""
    matplotlib.style.use(Path(__file__).with_name("book.mplstyle"))
