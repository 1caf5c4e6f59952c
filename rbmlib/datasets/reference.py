"""Respuestas calculadas sin rbmlib, con las que el libro y las pruebas comparan las suyas."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from rbmlib.arguments import check_choice

NAMES = ("nuts_small", "nuts_moons", "nuts_digits_3_8", "quadrature_tiny", "brnn_small", "brnn_printed")


def load_reference(name: str) -> dict[str, Any]:
    """Un problema resuelto con NUTS, con cuadratura o con ``brnn``. La clave ``origin`` dice cómo.

    Los nombres son ``nuts_small``, ``nuts_moons``, ``nuts_digits_3_8``, ``quadrature_tiny``, ``brnn_small`` (cinco
    corridas de R, en ``runs``) y ``brnn_printed`` (lo que imprime una sesión de R).

    Los de NUTS y cuadratura traen ``X``, ``y``, ``n_hidden``, ``prior_scale`` y la media predictiva ``p_mean`` en
    ``X_test``; los de NUTS, también su desviación típica ``p_sd``. Sus entradas se usan con ``standardize=False``.
    """
    check_choice("name", name, NAMES)
    text = (Path(__file__).parent / "references" / f"{name}.json").read_text(encoding="utf-8")
    return json.loads(text, object_hook=_with_arrays)


def _with_arrays(record: dict[str, Any]) -> dict[str, Any]:
    return {key: np.array(value) if isinstance(value, list) else value for key, value in record.items()}
