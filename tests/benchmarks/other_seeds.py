"""Ejecuta un cuaderno con otras semillas de NumPy. Un assert que falla se anota y no lo detiene.

Uso: python run.py uv python tests/benchmarks/other_seeds.py notebooks/05_divergencia_contrastiva.ipynb 1000
"""

import ast
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

SHIFT = """
import numpy as np
unshifted = np.random.default_rng
np.random.default_rng = lambda seed=None: unshifted(seed + {} if isinstance(seed, int | np.integer) else seed)
"""


class ReportAsserts(ast.NodeTransformer):
    def visit_Assert(self, node):
        test = ast.unparse(node.test)
        return ast.parse(f"if not ({test}): print('NO SE CUMPLE:', {test!r})").body[0]


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[2] / "book" / "_ext"))
    from conventions import runnable

    path, shift = sys.argv[1:]
    sources = [cell.source for cell in runnable(Path(path)).cells if cell.cell_type == "code"]
    sources = [ast.unparse(ReportAsserts().visit(ast.parse(source))) for source in sources]
    cells = [nbformat.v4.new_code_cell(source) for source in [SHIFT.format(int(shift)), *sources]]
    for cell in NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute().cells:
        for output in cell.outputs:
            print(output.get("text", output.get("data", {}).get("text/plain", "")).rstrip())
