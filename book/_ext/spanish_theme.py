"""Quita el inglés que el tema y autodoc dejan aunque el idioma sea el español."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

LABELS = {
    "Link to this heading": "Enlace a este apartado",
    "Link to this definition": "Enlace a esta definición",
    "Link to this image": "Enlace a esta figura",
    "Toggle hidden content": "Mostrar u ocultar",
    "Toggle primary sidebar": "Mostrar u ocultar el índice del libro",
    "Toggle secondary sidebar": "Mostrar u ocultar el índice de la página",
    "Main": "Índice del libro",
    "Page": "Índice de la página",
}


def translate_labels(app: Sphinx, error: Exception | None) -> None:
    for path in Path(app.outdir).rglob("*.html"):
        page = path.read_text(encoding="utf-8")
        for english, spanish in LABELS.items():
            page = page.replace(f'="{english}"', f'="{spanish}"')
        path.write_text(page, encoding="utf-8")


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool | None:
    return True if str(getattr(member, "__doc__", "")).startswith("Alias for field") else None


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("build-finished", translate_labels)
    return {"parallel_read_safe": True}
