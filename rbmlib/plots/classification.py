"""Figuras de un clasificador. Las métricas son las de scikit-learn.

Etiquetas, puntuaciones y probabilidades tienen forma (filas,), como ``predict_proba(X)[:, 1]``.
"""

import textwrap
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.contour import QuadContourSet
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve
from sklearn.utils.multiclass import unique_labels

from rbmlib.plots.style import BLUE, GRAY, RED

# Fondos claros, para que los datos dibujados encima se distingan también en los extremos de la escala.
PROBABILITY_COLORS = LinearSegmentedColormap.from_list("probabilidad", ["#6FB1DB", "white", "#F0A068"])
MAGNITUDE_COLORS = LinearSegmentedColormap.from_list("magnitud", ["white", "#9378BF"])
AXIS_LETTERS = 28  # las que caben a lo ancho de una tabla de confusión


def plot_confusion(ax: Axes, y: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """Dibuja la tabla de confusión, con la clase real en las filas, y la devuelve.

    Si los nombres de las clases no caben bajo las columnas, se numeran, y las columnas llevan solo el número.
    """
    counts = confusion_matrix(y, predicted)
    classes = unique_labels(y, predicted).astype(str)
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        color = "white" if count > 0.6 * counts.max() else "black"
        ax.text(column, row, str(count), ha="center", va="center", color=color, size=min(12, 80 / len(counts)))
    below = beside = classes
    room = max(2, AXIS_LETTERS / len(classes))  # las letras que caben bajo una columna
    if max(map(len, classes)) > room:
        below = [f"({number + 1})" for number in range(len(classes))]
        beside = [
            f"{textwrap.fill(name, 20, max_lines=2, placeholder='…')} {number}"
            for name, number in zip(classes, below, strict=True)
        ]
    ax.set_xticks(range(len(classes)), below, parse_math=False)
    ax.set_yticks(range(len(classes)), beside, parse_math=False)
    ax.set(xlabel="clase predicha", ylabel="clase real", frame_on=False)
    ax.tick_params(length=0)
    return counts


def plot_roc(ax: Axes, y: ArrayLike, scores: ArrayLike, label: str = "") -> float:
    """Dibuja la curva ROC de ``y``, de ceros y unos, con su AUC en la leyenda. Devuelve el AUC."""
    false_positives, true_positives, _ = roc_curve(y, scores)
    auc = float(roc_auc_score(y, scores))
    legend = f"{label}: AUC {auc:.2f}" if label else f"AUC {auc:.2f}"
    ax.plot(false_positives, true_positives, linestyle=_next_style(ax, ("-", "--", "-.")), label=legend)
    _unit_square(ax, "tasa de falsos positivos", "tasa de verdaderos positivos")
    ax.legend(loc="lower right")
    return auc


def plot_calibration(ax: Axes, y: ArrayLike, probabilities: ArrayLike, label: str = "", n_bins: int = 8) -> None:
    """La frecuencia de ``y`` = 1 frente a la probabilidad anunciada, en tramos con igual número de filas."""
    observed, announced = calibration_curve(y, probabilities, n_bins=n_bins, strategy="quantile")
    ax.plot(announced, observed, marker=_next_style(ax, "os^Dv"), label=label)
    _unit_square(ax, "probabilidad anunciada", "frecuencia observada")
    if label:
        ax.legend(loc="lower right")


def plot_traces(ax: Axes, values: np.ndarray, ylabel: str, n_walkers: int = 4) -> None:
    """La traza de los primeros caminantes. ``values`` tiene forma (pasos, caminantes)."""
    ax.plot(values[:, :n_walkers], linewidth=0.7, alpha=0.85)
    ax.set(xlabel="paso", ylabel=ylabel)


def plot_map(
    ax: Axes,
    function: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    margin: float = 1.0,
    levels: Sequence[float] | None = None,
    probability: bool = True,
) -> QuadContourSet:
    """Colorea el plano con ``function``, de (puntos, 2) a (puntos,), y dibuja encima los datos de dos clases.

    Una probabilidad va de azul (0) a naranja (1); con ``probability=False``, la escala va de blanco a morado.
    """
    X, y = np.asarray(X), np.asarray(y)
    first, second = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 40).T)
    values = np.asarray(function(np.column_stack([first.ravel(), second.ravel()]))).reshape(first.shape)
    if levels is None:
        levels = MaxNLocator(10).tick_values(0, 1 if probability else values.max())
    colors = ax.contourf(first, second, values, levels, cmap=PROBABILITY_COLORS if probability else MAGNITUDE_COLORS)
    for label, color, marker in zip(np.unique(y), (BLUE, RED), "o^", strict=True):
        x_1, x_2 = X[y == label].T
        ax.scatter(x_1, x_2, s=26, c=color, marker=marker, edgecolors="black", lw=0.5, label=f"y = {label}")
    ax.set(xlabel="$x_1$", ylabel="$x_2$")
    return colors


def _next_style(ax: Axes, styles: Sequence[str]) -> str:
    """Un estilo distinto para cada curva de la leyenda, de modo que no las separe solo el color."""
    return styles[len(ax.get_legend_handles_labels()[1]) % len(styles)]


def _unit_square(ax: Axes, xlabel: str, ylabel: str) -> None:
    ax.plot([0, 1], [0, 1], ":", color=GRAY, linewidth=1)
    ticks = np.linspace(0, 1, 6)
    ax.set(xlabel=xlabel, ylabel=ylabel, xticks=ticks, yticks=ticks, aspect="equal")
    ax.margins(0.02)
