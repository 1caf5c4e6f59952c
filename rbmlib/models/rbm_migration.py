"""Lleva al formato 2 la cabecera de una RBM guardada en el formato 1, sin cambiar ninguno de sus resultados."""

from typing import Any


def from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    """La misma cabecera, de un modelo sin cadenas con pesos, sin reglas y sin colas."""
    encoder = header["encoder"]
    upgraded = {
        "schema": _implied_schema(encoder),
        "columns": [_bins(coding) if coding["kind"] == "Bins" else coding for coding in encoder["columns"]],
        "frame": encoder["frame"],
        "rules": [],
        "strict_rules": [],
    }
    settings = {**header["settings"], "weighted": False}
    return {**header, "settings": settings, "encoder": upgraded, "arrays": ["W", "a", "b", "base_biases"]}


def _bins(coding: dict[str, Any]) -> dict[str, Any]:
    """Los cuantiles 0 y 1, que faltaban, repiten a sus vecinos."""
    kept = {key: value for key, value in coding.items() if key != "whole"}
    quantiles = [[row[0], *row, row[-1]] for row in coding["quantiles"]]
    return {**kept, "quantiles": quantiles, "grid": 1.0 if coding["whole"] else None}


def _implied_schema(encoder: dict[str, Any]) -> dict[str, Any]:
    """La descripción de las columnas, que el formato 1 no guardaba."""
    names = encoder["names"] or range(len(encoder["columns"]))
    columns = [
        {
            "name": name,
            "kind": "number" if coding["bounds"] else "text",
            "dtype": dtype,
            "levels": coding.get("levels"),
            "grid": 1.0 if coding.get("whole") else None,
        }
        for name, dtype, coding in zip(names, encoder["dtypes"], encoder["columns"], strict=True)
    ]
    return {"columns": columns, "named": encoder["names"] is not None}
