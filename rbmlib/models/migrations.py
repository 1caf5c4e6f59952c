"""De los formatos 1 y 2 del archivo de una red al actual."""

from typing import Any

import numpy as np

from rbmlib.bnn.network import Network
from rbmlib.tables.inputs import NumberInput
from rbmlib.tables.preparation import Preparation
from rbmlib.tables.schema import Column, Schema

OLD_LIMIT = 5.0


def upgraded(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Esas redes tenían una sola escala y solo columnas numéricas, de las que guardaban la media y un factor."""
    if header["version"] >= 3:
        return header, arrays
    network, names = Network(**header["network"]), header["names"]
    implied = Schema(list(map(Column, names or range(network.n_inputs))), bool(names))
    schema = Schema.from_json(header["schema"]) if "schema" in header else implied
    if "scaling" in arrays:
        parts = [NumberInput(mean, factor, [mean], OLD_LIMIT) for mean, factor in arrays["scaling"].T.tolist()]
    else:
        parts = [NumberInput(0.0, 1.0, [0.0])] * network.n_inputs
    scale = np.full(network.n_weights, float(header["settings"]["prior_scale"]))
    return {**header, "preparation": Preparation(schema, list(parts)).to_json()}, {**arrays, "prior_scale": scale}
