"""El laboratorio: los modelos del libro en el navegador, sin escribir código."""

from importlib.util import find_spec
from typing import Any


def require_streamlit() -> None:
    """Falla, y dice qué instalar, si falta el extra del laboratorio."""
    if find_spec("streamlit") is None:
        raise ModuleNotFoundError(
            "El laboratorio necesita Streamlit. Instálalo desde la carpeta del proyecto con:\n\n"
            '    pip install ".[laboratorio]"'
        )


def render_rbm_module(table: Any = None) -> None:
    """Dibuja la página de la RBM del laboratorio dentro de cualquier aplicación de Streamlit.

    Con ``table``, un DataFrame, trabaja sobre esa tabla; sin ella, ofrece los datos del libro y subir un archivo.
    """
    require_streamlit()
    from rbmlab.app import embedded_rbm

    embedded_rbm(table)
