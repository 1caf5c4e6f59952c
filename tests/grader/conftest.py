import json
from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks" / "tareas"


@pytest.fixture(scope="session")
def source():
    return lambda number: FOLDER / f"tarea_{number}.ipynb"


@pytest.fixture(scope="session")
def solution(source):
    """Las celdas de código de una tarea resuelta, en orden y por su nombre."""

    def cells(number, student="a1"):
        code = [cell for cell in nbformat.read(source(number), 4).cells if cell.cell_type == "code"]
        names = [cell.metadata.get("nbgrader", {}).get("grade_id", "id") for cell in code]
        return {name: cell.source.replace("escribe-aqui", student) for name, cell in zip(names, code, strict=True)}

    return cells


@pytest.fixture(scope="session")
def notebook():
    """Un cuaderno sin metadatos ni identificadores de celda, como el que queda tras copiar y pegar."""
    return lambda cells: json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
