"""Lo que usan las prácticas y las tareas: comprobar una respuesta, dar datos personales y calificar."""

import hashlib
import unicodedata

import numpy as np

from rbmlib.teaching.checks import as_array, as_instance, as_number, as_tuple, check, close
from rbmlib.teaching.guards import guard

__all__ = ["as_array", "as_instance", "as_number", "as_tuple", "check", "close", "guard", "student_generator"]


def canonical(identifier: str) -> str:
    """El identificador sin mayúsculas ni espacios en los extremos, y con las tildes escritas de una sola forma."""
    return unicodedata.normalize("NFC", str(identifier).strip().casefold())


def student_generator(identifier: str, course: str) -> np.random.Generator:
    """El generador de los datos de un estudiante."""
    text = f"{course}/{canonical(identifier)}"
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text.encode()).digest()))
