"""La parte del calificador que corre en el intérprete de la entrega, con variables aparte de las del estudiante."""

import sys
import warnings
from typing import Any

import numpy as np

SCOPE: dict[str, Any] = {}  # una prueba puede usar las variables de otra anterior


def load(answers: list[str], data: str) -> None:
    """Toma las respuestas tal como están ahora, y crea los datos de nuevo."""
    notebook = vars(sys.modules["__main__"])
    for name in answers:
        SCOPE.pop(name, None)
        if name in notebook:
            SCOPE[name] = notebook[name]
    run(data)


def run(code: str) -> None:
    """Ejecuta código de la tarea, sin que un aviso cuente como error aunque el estudiante lo haya pedido."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        exec(code, SCOPE)
