"""Imágenes binarias pequeñas, con una imagen aplanada en cada fila."""

import numpy as np
from sklearn.datasets import load_digits

from rbmlib.boltzmann import binary_states
from rbmlib.estimator.validation import check_count

MAX_SIZE = 16


def bars_and_stripes(size: int) -> np.ndarray:
    """Las 2ⁿ⁺¹ − 2 imágenes distintas de n × n hechas solo de filas enteras o solo de columnas enteras.

    >>> bars_and_stripes(3).shape
    (14, 9)
    """
    check_count("size", size)
    if size > MAX_SIZE:
        raise ValueError(f"size puede ser {MAX_SIZE} como máximo; se recibió {size}.")
    lines = binary_states(size)
    return np.vstack([np.repeat(lines, size, axis=1), np.tile(lines[1:-1], size)])


def binary_digits() -> tuple[np.ndarray, np.ndarray]:
    """Los dígitos de 8 × 8 de scikit-learn, con un 1 donde el píxel vale 8 o más.

    Devuelve las primeras 1200 imágenes, para entrenar, y las 597 restantes, de prueba: (imágenes, 64), sin etiquetas.
    """
    images = (load_digits().data >= 8).astype(float)
    return images[:1200], images[1200:]
