"""Las comprobaciones de las prácticas: dicen si la respuesta pasa y, si no, por qué, en una frase."""

import traceback
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

T = TypeVar("T")
NAMES: dict[type, str] = {str: "un texto", list: "una lista", tuple: "una tupla", dict: "un diccionario"}
UNEXPECTED = "Tu respuesta no es lo que pide el enunciado: revisa su tipo, su forma y los nombres que usas."


def check(exercise: str) -> Callable[[Callable[[], None]], None]:
    """Ejecuta en el acto la función que decora, cuyas variables no pisan así las del estudiante."""

    def run(test: Callable[[], None]) -> None:
        try:
            test()
        except Exception as error:
            failure = AssertionError(_explain(error, test))
            vars(failure)["_render_traceback_"] = lambda: [f"Todavía no. {failure}"]  # IPython omite así la pila
            raise failure from error
        print(f"Correcto: el ejercicio {exercise} pasa la comprobación.")

    return run


def close(answer: ArrayLike | None, target: ArrayLike, tolerance: float = 1e-8) -> bool:
    """Si la respuesta tiene la forma de ``target`` y ningún valor se aparta más de ``tolerance``."""
    if answer is None or np.shape(answer) != np.shape(target):
        return False
    return bool(np.abs(np.subtract(answer, target)).max() < tolerance)


def as_array(answer: Any, *shape: int, what: str = "El resultado") -> np.ndarray:
    """La respuesta como arreglo de números con esa forma. Valen también las listas y las tablas de pandas."""
    array = _numbers(answer)
    if array is None or array.shape != shape:
        raise _mismatch(what, _describe(np.empty(shape)), answer)
    return array


def as_number(answer: Any, what: str = "El resultado") -> float:
    """La respuesta como número."""
    return float(as_array(answer, what=what))


def as_tuple(answer: Any, length: int, what: str = "El resultado") -> tuple[Any, ...]:
    """Las ``length`` partes de la respuesta, vengan en una tupla, en una lista o en un arreglo."""
    sequence = isinstance(answer, tuple | list) or getattr(answer, "ndim", 0) > 0
    if not sequence or len(answer) != length:
        raise _mismatch(what, f"una tupla de {length} elementos", answer)
    return tuple(answer)


def as_instance(answer: Any, kind: type[T], what: str = "El resultado") -> T:
    """La respuesta, si es de esa clase."""
    if not isinstance(answer, kind):
        raise _mismatch(what, _name(kind), answer)
    return answer


def _numbers(answer: Any) -> np.ndarray | None:
    try:
        array = np.asarray(answer)
    except ValueError:  # listas de largos distintos
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _mismatch(what: str, wanted: str, answer: Any) -> AssertionError:
    return AssertionError(f"{what} debe ser {wanted}, y es {_describe(answer)}.")


def _name(kind: type) -> str:
    return NAMES.get(kind, f"un objeto de la clase {kind.__name__}")


def _describe(answer: Any) -> str:
    if answer is None or answer is ...:
        return f"{'None' if answer is None else '«...»'}: falta escribir la respuesta o devolverla con return"
    if isinstance(answer, tuple | list):
        return f"{_name(type(answer))} de longitud {len(answer)}"
    if (array := _numbers(answer)) is not None:
        return f"un arreglo de forma {array.shape}" if array.ndim else "un número"
    return _name(type(answer))


def _explain(error: Exception, test: Callable[[], None]) -> str:
    """Distingue lo que falla en una función del estudiante de lo que falla al examinar su resultado."""
    steps = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=True)
    in_notebook = [step for (frame, _), step in steps if frame.f_globals is test.__globals__]
    theirs = [step for step in in_notebook if step.filename != test.__code__.co_filename]  # en otra celda
    detail = f"{type(error).__name__}: {error}"
    if theirs:
        return f"El código de {theirs[-1].name} se detuvo en «{theirs[-1].line}». Python dice: {detail}"
    if isinstance(error, AssertionError):
        return str(error)
    if isinstance(error, NameError):
        return f"No existe «{error.name}». Ejecuta antes las celdas de arriba, y no cambies los nombres del enunciado."
    return f"{UNEXPECTED} Python dice: {detail}"
