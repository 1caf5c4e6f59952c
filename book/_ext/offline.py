"""Hace que el libro funcione sin red: dibuja las figuras de Plotly con una copia local de plotly.js."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.core.render import MimeData, MimeRenderPlugin, NbElementRenderer, load_mime_renders
from plotly.offline import get_plotlyjs
from sphinx.application import Sphinx

MIME = "application/vnd.plotly.v1+json"
CSS_CLASS = "figura-plotly"


class PlotlyOutput(MimeRenderPlugin):
    """Deja en la página los datos de la figura, que figuras.js dibuja."""

    mime_priority_overrides = [("*", MIME, 1)]

    @staticmethod
    def handle_mime(renderer: NbElementRenderer, data: MimeData, inline: bool) -> list[nodes.Element] | None:
        if data.mime_type != MIME:
            return None
        figure = json.dumps(data.content, separators=(",", ":")).replace("<", "\\u003c")
        box = nodes.container(classes=[CSS_CLASS])
        box += nodes.raw("", f'<script type="application/json">{figure}</script>', format="html")
        description = data.cell_metadata.get("mystnb", {})
        box += nodes.paragraph(text=description.get("image", {}).get("alt", ""), classes=["visually-hidden"])
        return [box]


def adjust_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    # sphinx-thebe se carga siempre y declara dos veces sus constantes: un error de JavaScript en cada página.
    scripts = context.get("script_files", [])
    scripts[:] = [script for script in scripts if "THEBE_JS_URL" not in script.attributes.get("body", "")]
    if CSS_CLASS in context.get("body", ""):
        app.add_js_file("plotly.min.js", loading_method="defer")


def copy_plotly(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        Path(app.outdir, "_static", "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    # Registrarlo como punto de entrada de rbmlib lo impondría a los demás libros de quien la instale.
    load_mime_renders().append(PlotlyOutput)  # type: ignore[arg-type]
    app.connect("html-page-context", adjust_scripts)
    app.connect("build-finished", copy_plotly)
    return {"parallel_read_safe": True}
