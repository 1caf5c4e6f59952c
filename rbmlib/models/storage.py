"""El archivo de un modelo: un ``.npz`` con arreglos y una cabecera JSON. Abrirlo nunca ejecuta código."""

import io
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, Self, TypeVar

import numpy as np

FORMAT = "rbmlib"
VERSION = 3
MAX_BYTES = 200 * 10**6
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, EOFError, MemoryError, RuntimeError, OSError)

Model = TypeVar("Model")
Value = TypeVar("Value")
Source = str | os.PathLike | BinaryIO


class ModelFileError(ValueError):
    """El archivo no contiene un modelo que esta versión pueda abrir."""


@dataclass(frozen=True)
class InMemory(Generic[Value]):
    """Guarda algo, como las filas de entrenamiento, que pasa a las copias de un modelo pero no a su ``pickle``."""

    value: Value | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        return InMemory, ()

    def __deepcopy__(self, memo: dict) -> Self:
        return self


def save(target: Source, kind: str, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Escribe en un archivo abierto, o exactamente en una ruta. Si falla, lo que hubiera en ella queda intacto."""
    text = json.dumps({"format": FORMAT, "version": VERSION, "kind": kind, **header}, default=_plain)
    contents = io.BytesIO()
    np.savez(contents, header=np.frombuffer(text.encode(), np.uint8), **arrays)
    _check_size(contents.getbuffer().nbytes)
    if isinstance(target, str | os.PathLike):
        _replace(target, contents.getvalue())
    elif isinstance(target, io.TextIOBase) or not hasattr(target, "write"):
        raise TypeError("El modelo se guarda en una ruta o en un archivo abierto en modo binario, 'wb'.")
    else:
        target.write(contents.getvalue())


def _replace(filepath: str | os.PathLike, contents: bytes) -> None:
    path = Path(filepath).resolve()
    if path.is_dir():
        raise IsADirectoryError(f"«{filepath}» es una carpeta: añade el nombre del archivo.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(source: Source, kind: str, build: Callable[[dict[str, Any], dict[str, np.ndarray]], Model]) -> Model:
    """Lee el archivo y entrega su cabecera y sus arreglos a ``build``, que rehace el modelo."""
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_file():
            raise FileNotFoundError(f"No existe el archivo «{source}».")
        with Path(source).open("rb") as file:
            return load(file, kind, build)
    try:
        with zipfile.ZipFile(source) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
            header = json.loads(_read(archive, "header").tobytes())
            _check_header(header, kind)
            names = {name.removesuffix(".npy") for name in archive.namelist()} - {"header"}
            return build(header, {name: _read(archive, name) for name in names})
    except ModelFileError:
        raise
    except (zipfile.BadZipFile, zlib.error, *DAMAGE) as error:
        raise ModelFileError(
            "El archivo no es un modelo de rbmlib, o está incompleto o dañado. Un archivo hecho con pickle "
            f"tampoco se abre, porque podría ejecutar código. ({error})"
        ) from None


def _read(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} tiene valores no finitos")
    return array


def _check_header(header: dict[str, Any], kind: str) -> None:
    if header["format"] != FORMAT:
        raise ValueError(f"formato {header['format']!r}")
    if header["version"] > VERSION:
        raise ModelFileError(
            f"El archivo usa la versión {header['version']} del formato, y esta rbmlib lee hasta la {VERSION}. "
            "Actualiza rbmlib."
        )
    if header["kind"] != kind:
        raise ModelFileError(f"El archivo contiene una {header['kind']}, y no una {kind}.")


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ModelFileError(f"El modelo ocupa {n_bytes / 1e6:.0f} MB; el límite es {MAX_BYTES / 1e6:.0f} MB.")


def _plain(value: Any) -> Any:
    """Los números de NumPy se guardan como los de Python; de un generador no se guarda nada."""
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    raise TypeError(f"No se puede guardar {value!r}: los nombres y las etiquetas deben ser texto o números.")
