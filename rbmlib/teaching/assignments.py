"""Prepara y califica cuadernos en el formato de nbgrader."""

import contextlib
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, LockCells
from nbgrader.utils import is_grade, is_locked

from rbmlib.estimator.storage import MAX_BYTES
from rbmlib.teaching import canonical

STUB = 'raise NotImplementedError("Falta tu respuesta.")'
DECLARED_ID = re.compile(r"""^STUDENT_ID\s*=\s*["']?([^"'#\n]*)""", re.MULTILINE)
TIMED_OUT: dict[str, Any] = {"ename": "TimeoutError", "evalue": "no terminó a tiempo", "traceback": []}


def write_student_version(source: Path, target: Path) -> None:
    """Escribe la tarea sin soluciones ni pruebas ocultas."""
    notebook = nbformat.read(source, 4)
    resources: dict[str, Any] = {}
    for step in (ClearOutput(), LockCells(), ClearSolutions(code_stub={"python": STUB}), ClearHiddenTests()):
        notebook, resources = step.preprocess(notebook, resources)
    nbformat.write(notebook, target)


def grade_folder(source: Path, folder: Path, seconds: int) -> pd.DataFrame:
    """Una fila por archivo de ``folder``, con los puntos de cada ejercicio, el total y los comentarios."""
    cells = [cell for cell in nbformat.read(source, 4).cells if cell.cell_type == "code"]
    setup = [cell.source for cell in cells if is_locked(cell) and not is_grade(cell)]
    tests = [cell for cell in cells if is_grade(cell)]
    if not tests:
        raise ValueError(f"«{source}» no tiene celdas de prueba de nbgrader.")
    if not any("BEGIN SOLUTION" in cell.source for cell in cells):
        raise ValueError(f"«{source}» es la versión para estudiantes: califica con la que tiene las soluciones.")
    submissions = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if not submissions:
        raise ValueError(f"No hay entregas en «{folder}».")
    return pd.DataFrame([_grade(path, setup, tests, seconds) for path in submissions])


def _grade(path: Path, setup: list[str], tests: list[NotebookNode], seconds: int) -> dict[str, Any]:
    points = {test.metadata.nbgrader.grade_id: 0.0 for test in tests}
    try:
        answers = _answers(path)
    except Exception:  # un archivo ajeno falla de muchas maneras, y ninguna debe detener a los demás
        return {"estudiante": path.stem, **points, "total": 0.0, "comentarios": "El archivo no es un cuaderno legible."}

    comments = []
    if any(canonical(found) != canonical(path.stem) for found in DECLARED_ID.findall("\n".join(answers))):
        comments.append("STUDENT_ID no coincide con el nombre del archivo, que es el que decide los datos.")
    # Los datos se crean antes de las respuestas, que los usan, y otra vez después, por si los alteraron.
    data = [f"STUDENT_ID = {path.stem!r}", *setup]
    failures = _run(data, [*answers, "\n".join(data), *(test.source for test in tests)], seconds)
    if timeouts := sum(TIMED_OUT["evalue"] in (failure or "") for failure in failures[: -len(tests)]):
        comments.append(f"Celdas de la entrega interrumpidas tras {seconds} s: {timeouts}.")
    for name, test, failure in zip(points, tests, failures[-len(tests) :], strict=True):
        if failure is None:
            points[name] = float(test.metadata.nbgrader.points)
        else:
            comments.append(f"{name}: {failure}")
    return {"estudiante": path.stem, **points, "total": sum(points.values()), "comentarios": " | ".join(comments)}


def _answers(path: Path) -> list[str]:
    """El código del estudiante, con las celdas que haya añadido y sin las que venían bloqueadas."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(path)
    cells = nbformat.reads(path.read_text(encoding="utf-8-sig"), 4).cells
    return [str(cell.source) for cell in cells if cell.cell_type == "code" and not is_locked(cell)]


def _run(setup: list[str], sources: list[str], seconds: int) -> list[str | None]:
    """Por qué falló cada celda de ``sources``, o ``None`` si el intérprete confirma que terminó bien."""
    cells = [new_code_cell(source) for source in (*setup, *sources)]
    failures: list[str | None] = ["el intérprete se cerró antes de llegar aquí"] * len(cells)

    def note(cell: NotebookNode, cell_index: int, execute_reply: dict[str, Any]) -> None:
        reply = execute_reply["content"]
        prefix = "" if reply.get("ename") in ("AssertionError", TIMED_OUT["ename"]) else f"{reply.get('ename')}: "
        failures[cell_index] = None if reply["status"] == "ok" else f"{prefix}{reply.get('evalue')}"[:300]

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = NotebookClient(
            new_notebook(cells=cells),
            resources={"metadata": {"path": folder}},
            allow_errors=True,
            timeout_func=lambda cell: None if cell in cells[: len(setup)] else seconds,
            interrupt_on_timeout=True,
            error_on_timeout=TIMED_OUT,
            shutdown_kernel="immediate",
            on_cell_executed=note,
        )
        with contextlib.suppress(DeadKernelError):
            client.execute(stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    if any(failures[: len(setup)]):
        raise ValueError(f"fallan las celdas de datos de la tarea. ({next(filter(None, failures))})")
    return failures[len(setup) :]
