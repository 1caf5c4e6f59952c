"""Ejecuta los cuadernos en todos los núcleos, y guarda sus salidas mientras no cambie nada que las afecte."""

import hashlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import joblib
import nbformat
from conventions import runnable
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

SECONDS_PER_CELL = 600
# Las matrices del libro son pequeñas: repartirlas entre hilos cuesta más de lo que ahorra.
KERNEL_SETTINGS = {"OMP_NUM_THREADS": "1"}
KERNEL_SETTINGS |= {"PLOTLY_RENDERER": "plotly_mimetype", "MPLBACKEND": "inline"}  # elija lo que elija quien construye
SHARP = ["--InlineBackend.figure_formats=retina"]  # el doble de puntos, para el papel y el proyector
logger = logging.getLogger(__name__)


def executed(root: Path, page: str) -> NotebookNode:
    """El cuaderno de esa página, con sus salidas. Solo lo ejecuta si no están guardadas."""
    path = root / f"{page}.ipynb"
    notebook = runnable(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    key = _digest(json.dumps([environment_key(), *(cell.source for cell in cells)]).encode())
    saved = Path(root, "_build", "ejecutados", page, f"{key}.json")
    if not saved.exists():
        _execute(notebook, path)
        _save([cell.outputs for cell in cells], saved)
    for cell, outputs in zip(cells, json.loads(saved.read_text(encoding="utf-8")), strict=True):
        cell.outputs = nbformat.from_dict(outputs)
    return notebook


@cache
def environment_key() -> str:
    """Cambia con Python, con cualquier archivo de rbmlib y con la versión de sus dependencias, pero no con apps/."""
    library = Path(str(resources.files("rbmlib")))
    files = sorted(path for path in library.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    contents = {path.relative_to(library).as_posix(): _digest(path.read_bytes()) for path in files}
    dependencies = versions("rbmlib[arviz]", "ipykernel")
    del dependencies["rbmlib"]  # sube también cuando solo cambia una aplicación
    return json.dumps([sys.version, KERNEL_SETTINGS, SHARP, contents, dependencies], sort_keys=True)


def versions(*requirements: str) -> dict[str, str]:
    """La versión instalada de esos paquetes y de sus dependencias, directas o no, con los extras que se pidan."""
    visited: set[tuple[str, str]] = set()
    pending = [Requirement(text) for text in requirements]
    while pending:
        package = pending.pop()
        name = canonicalize_name(package.name)
        for extra in ("", *package.extras):
            if (name, extra) not in visited:
                visited.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                pending += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name: metadata.version(name) for name, _ in visited}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _execute(notebook: NotebookNode, path: Path) -> None:
    start = time.perf_counter()
    folder = {"metadata": {"path": path.parent}}
    client = NotebookClient(notebook, timeout=SECONDS_PER_CELL, resources=folder, extra_arguments=[*SHARP])
    try:
        client.execute(env={**os.environ, **KERNEL_SETTINGS}, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise SystemExit(f"Falló {path}\n{error}") from None  # otro error quedaría bajo tres pilas de Sphinx
    logger.info("%s/%s: ejecutado en %.0f s", path.parent.name, path.name, time.perf_counter() - start)


def _save(outputs: list[list[NotebookNode]], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    for stale in target.parent.glob("*.json"):
        stale.unlink()
    draft = target.with_suffix(".borrador")  # una interrupción no debe dejar medio resultado
    draft.write_text(json.dumps(outputs), encoding="utf-8")
    draft.replace(target)


def notebook_pages(env: BuildEnvironment) -> list[str]:
    return sorted(page for page in env.found_docs if str(env.doc2path(page)).endswith(".ipynb"))


def execute_all(app: Sphinx, env: BuildEnvironment, to_read: list[str]) -> None:
    pages = sorted(notebook_pages(env), key=lambda page: page.count("/"))  # los capítulos, que tardan más, primero
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(lambda page: executed(app.srcdir, page), pages))
    to_read += [page for page in pages if page not in to_read]  # Sphinx no sabe que sus salidas pueden ser otras


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-before-read-docs", execute_all)
    return {"parallel_read_safe": True}
