"""Las convenciones de los cuadernos, que CONTRIBUTING.md describe: de la fuente a lo que se ejecuta."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

CODE_SOLUTION = re.compile(r"<details><summary>Solución en código</summary>\s+```python\n(.*)\n```\s+</details>", re.S)
SOLUTION_GUARD = re.compile(r"\s*<!-- guardia\n(.*?)\n-->", re.S)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def runnable(path: Path) -> NotebookNode:
    """El cuaderno que ejecutan las pruebas y el libro: con las soluciones como código, y sin tolerar fallos."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [part for cell in notebook.cells for part in _spliced(cell)]
    return notebook


def _spliced(cell: NotebookNode) -> list[NotebookNode]:
    if tagged(cell, "raises-exception"):  # una comprobación: solo puede fallar mientras falte la respuesta
        cell.metadata.tags.remove("raises-exception")
    if not tagged(cell, "solucion"):
        return [cell]
    guards = [new_code_cell(code, metadata={"tags": ["guardia"]}) for code in SOLUTION_GUARD.findall(cell.source)]
    cell.source = SOLUTION_GUARD.sub("", cell.source)
    if code := CODE_SOLUTION.fullmatch(cell.source):
        cell = new_code_cell(code[1], id=cell.id, metadata=cell.metadata)
    return [cell, *guards]
