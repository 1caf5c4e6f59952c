"""Los errores y los avisos que se deben a los datos, y no a un fallo del programa."""

from typing import Any


class DataError(ValueError):
    """``problem`` dice qué pasa, sin nombres de Python, y ``advice``, qué hacer en el código.

    ``column`` es el nombre de la columna que lo causa, o ``None``.
    """

    def __init__(self, problem: str, advice: str = "", *, column: Any = None) -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem
        self.advice = advice
        self.column = column


class ColumnWarning(DataError, UserWarning):
    """Una columna trae celdas de las que el entrenamiento no dice nada. Tiene los atributos de ``DataError``."""
