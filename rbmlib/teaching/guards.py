"""Las guardias de los capítulos: ``assert`` que solo protegen una cifra del texto."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def guard() -> Iterator[None]:
    """Un fallo detiene las pruebas y la construcción del libro, pero no a quien experimenta con el cuaderno."""
    try:
        yield
    except Exception:
        if not _interactive():
            raise
        print("Este resultado ya no coincide con alguna cifra del texto. Es normal si cambiaste algo: puedes seguir.")


def _interactive() -> bool:
    """Si hay alguien al teclado: los editores dejan que una celda pida datos, y los ejecutores por lotes no."""
    from IPython import get_ipython

    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and kernel.get_parent()["content"]["allow_stdin"]
