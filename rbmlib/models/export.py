"""Entrega las muestras a ArviZ, que es una dependencia opcional."""

import warnings
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np


def for_arviz(groups: dict[str, dict[str, np.ndarray]], dims: dict[str, list[str]], coords: dict | None) -> Any:
    """Los grupos como los lee el ArviZ instalado: ``InferenceData`` en la serie 0 y, si no, ``DataTree``."""
    try:
        from arviz_base import from_dict
    except ImportError:
        raise ImportError('to_arviz necesita ArviZ: python -m pip install "arviz-stats[xarray]"') from None
    tree = from_dict(groups, dims=dims, coords=coords)
    if find_spec("arviz") and version("arviz").startswith("0."):  # la única serie que hay para Python 3.11
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # al importarlo anuncia la siguiente
            from arviz import from_datatree
        return from_datatree(tree)
    return tree
