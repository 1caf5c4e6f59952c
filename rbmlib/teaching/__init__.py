"""Lo que usan las prácticas y las tareas: comprobar una respuesta, dar datos personales y calificar."""

import hashlib
import unicodedata
from typing import Any

import numpy as np

from rbmlib.teaching.checks import as_array, as_instance, as_number, as_tuple, check, close
from rbmlib.teaching.guards import guard

__all__ = [
    "as_array",
    "as_instance",
    "as_number",
    "as_tuple",
    "canonical",
    "check",
    "close",
    "guard",
    "student_generator",
]


def canonical(identifier: str) -> str:
    """El identificador sin mayúsculas ni espacios en los extremos, y con las tildes escritas de una sola forma."""
    return unicodedata.normalize("NFC", str(identifier).strip().casefold())


class StableGenerator(np.random.RandomState):
    """Un ``RandomState``, cuyos sorteos NumPy no cambia entre versiones, que se usa como el ``rng`` del libro."""

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = "i8", endpoint: bool = False) -> Any:
        """Como ``Generator.integers``."""
        if high is None:
            low, high = 0, low
        return self.randint(low, np.add(high, endpoint), size, dtype)

    def random(self, size: Any = None, dtype: Any = float) -> Any:
        """Como ``Generator.random``."""
        return self.random_sample() if size is None else self.random_sample(size).astype(dtype)


def student_generator(identifier: str, course: str) -> StableGenerator:
    """El generador de los datos de un estudiante, que son los mismos con cualquier versión de NumPy."""
    text = f"{course}/{canonical(identifier)}"
    return StableGenerator(np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u4"))
