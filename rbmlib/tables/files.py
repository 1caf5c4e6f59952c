"""Lo que comparten el archivo de una tabla y el de un modelo: de dónde se leen y cuánto pueden ocupar."""

import io
import os
from pathlib import Path
from typing import BinaryIO

MAX_BYTES = 200 * 10**6

Source = str | os.PathLike | BinaryIO


def read_source(source: Source) -> bytes:
    """El contenido de una ruta o de un archivo abierto. Si pasa de ``MAX_BYTES``, solo lee un byte de más."""
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_file():
            raise FileNotFoundError(f"No existe el archivo «{source}».")
        with Path(source).open("rb") as file:
            return read_source(file)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise TypeError("Hace falta una ruta o un archivo abierto en modo binario ('rb').")
    return source.read(MAX_BYTES + 1)
