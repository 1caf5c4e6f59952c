"""Lleva al formato actual el contenido de un archivo anterior, sin cambiar ninguno de sus resultados."""

from typing import Any

import numpy as np

from rbmlib.models.storage import Contents

OLD_LIMIT = 5.0


def upgrade(file: Contents) -> None:
    """Modifica ``file``."""
    header = file.header
    version = header["version"]
    if version < 2 and "encoder" in header:
        _rbm_from_1(header)
    if version < 3 and "network" in header:
        _network_from_2(*file)
    if version < 4:
        _from_3(header)


def _rbm_from_1(header: dict[str, Any]) -> None:
    """No había cadenas con pesos, reglas, colas ni una descripción de las columnas."""
    header["settings"]["weighted"] = False
    header["arrays"] = ["W", "a", "b", "base_biases"]
    encoder = header["encoder"]
    names = encoder["names"] or range(len(encoder["columns"]))
    columns = []
    for name, dtype, coding in zip(names, encoder["dtypes"], encoder["columns"], strict=True):
        kind = "number" if coding["bounds"] else "text"
        grid = 1.0 if coding.get("whole") else None
        columns.append({"name": name, "kind": kind, "dtype": dtype, "levels": coding.get("levels"), "grid": grid})
        if coding["kind"] == "Bins":  # los cuantiles 0 y 1, que faltaban, repiten a sus vecinos
            coding.update(grid=grid, quantiles=[[row[0], *row, row[-1]] for row in coding["quantiles"]])
            del coding["whole"]
    encoder.update(schema={"columns": columns, "named": bool(encoder["names"])}, rules=[])


def _network_from_2(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Había una sola escala y solo columnas numéricas, de las que se guardaban la media y un factor."""
    n_inputs = header["network"]["n_inputs"]
    columns = [{"name": name, "dtype": "float64"} for name in header["names"] or range(n_inputs)]
    implied = {"columns": columns, "named": bool(header["names"])}
    if "scaling" in arrays:
        parts = [
            {"center": mean, "factor": factor, "examples": [mean], "limit": OLD_LIMIT}
            for mean, factor in arrays["scaling"].T.tolist()
        ]
    else:
        parts = [{"center": 0.0, "factor": 1.0, "examples": [0.0]}] * n_inputs
    header["preparation"] = {"schema": header.get("schema", implied), "parts": parts}
    arrays["prior_scale"] = np.full(arrays["draws"].shape[-1], float(header["settings"]["prior_scale"]))


def _from_3(header: dict[str, Any]) -> None:
    if "encoder" in header:
        for coding in header["encoder"]["columns"]:
            coding.pop("discrete", None)  # solo servía para llevar un valor al límite de una regla
    if target := header.get("target"):  # el ruido de un regresor era normal y constante
        header["settings"]["noise"] = "constant"
        header["likelihood"] = {"noise": target["noise"] / target["unit"]}
        target["lowest"] = -np.inf
    if "results" in header:  # no se anotaba qué parte de las filas gastó γ
        header["results"]["_spent"] = 0.0
