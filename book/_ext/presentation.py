"""Da a cada cuaderno ejecutado la forma que tiene en el libro: figuras con pie, recuadros y preguntas."""

import re

import nbformat
from conventions import tagged
from docutils import nodes
from execution import executed, notebook_pages
from nbformat import NotebookNode
from sphinx.application import Sphinx

BOX = re.compile(r"(Resultado|Algoritmo) \w+\.\d+\.")


def as_page(notebook: NotebookNode) -> NotebookNode:
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if tagged(cell, "pie"):
            cells[-1].metadata.setdefault("mystnb", {})
            cells[-1].metadata.mystnb["figure"] = {"caption": cell.source}
        elif not tagged(cell, "guardia"):
            cells.append(_shown(cell))
    notebook.cells = cells
    return notebook


def _shown(cell: NotebookNode) -> NotebookNode:
    if tagged(cell, "comprobacion"):
        cell.outputs = []  # su «Correcto» es de la solución, no del esqueleto que se ve encima
        _fold(cell, "La comprobación, para ejecutar en el cuaderno")
    elif tagged(cell, "solucion") and cell.cell_type == "code":
        _fold(cell, "Solución en código")
    elif tagged(cell, "pregunta"):
        # Sin las líneas en blanco, MyST no leería las fórmulas de cada opción.
        options = re.sub(r"<summary>(.*?)</summary>", r"<summary>\n\n\1\n\n</summary>", cell.source, flags=re.S)
        cell.source = f":::{{container}} pregunta\n{options}\n:::"
    return cell


def _fold(cell: NotebookNode, label: str) -> None:
    cell.metadata.tags.append("hide-cell")
    cell.metadata["mystnb"] = {**cell.metadata.get("mystnb", {}), "code_prompt_show": label, "code_prompt_hide": label}


def read_notebook(app: Sphinx, page: str, source: list[str]) -> None:
    if page in notebook_pages(app.env):
        source[0] = nbformat.writes(as_page(executed(app.srcdir, page)))


def mark_boxes(app: Sphinx, doctree: nodes.document) -> None:
    for quote in doctree.findall(nodes.block_quote):
        if box := BOX.match(quote.astext()):
            quote["classes"] += ["recuadro", box[1].lower()]


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("execution")
    app.connect("source-read", read_notebook)
    app.connect("doctree-read", mark_boxes)
    return {"parallel_read_safe": True}
