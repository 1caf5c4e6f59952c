"""El laboratorio: los modelos del libro en el navegador, sin escribir código."""

from importlib.util import find_spec


def require_streamlit() -> None:
    """Falla, y dice qué instalar, si falta el extra del laboratorio."""
    if find_spec("streamlit") is None:
        raise ModuleNotFoundError(
            "El laboratorio necesita Streamlit. Instálalo desde la carpeta del proyecto con:\n\n"
            '    pip install ".[laboratorio]"'
        )
