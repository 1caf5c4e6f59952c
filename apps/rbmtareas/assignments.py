"""Una tarea en el formato de nbgrader: sus datos, sus ejercicios y su versión para estudiantes."""

import builtins
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import nbformat
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, LockCells
from nbgrader.utils import is_grade, is_locked

from rbmtareas.statements import Statement, bound, parse, parse_all, read

STUB = 'raise NotImplementedError("Falta tu respuesta.")'
VERSION_CHECK = """\
import importlib.metadata

assert [*map(int, importlib.metadata.version("rbmlib").split("."))] >= {numbers}, (
    "Esta tarea necesita rbmlib {version} o posterior: con una anterior, tus datos pueden ser otros. "
    "Instala la que reparte tu docente y reinicia el núcleo."
)"""
DECLARED_ID = re.compile(r"""^ *STUDENT_ID *(?::.*?)?= *(?:["']+([^"'\n]*)["']|([\w.@-]+) *(?:#|$))""", re.MULTILINE)


@dataclass
class Exercise:
    """Una celda de prueba. ``answers`` son los nombres que toma del cuaderno del estudiante."""

    name: str
    points: float
    test: list[Statement]
    answers: set[str]


@dataclass
class Assignment:
    """``data_cells`` son las celdas bloqueadas que no son pruebas; ``placeholders``, el STUDENT_ID sin rellenar."""

    name: str
    data_cells: list[str]
    exercises: list[Exercise]
    placeholders: list[str]


def declared_identifiers(cells: list[str]) -> list[str]:
    """Lo que se escribió en ``STUDENT_ID``, con comillas o sin ellas."""
    return [text for quoted, bare in DECLARED_ID.findall("\n".join(cells)) if (text := (quoted or bare).strip())]


def read_assignment(source: Path) -> Assignment:
    """Lee el cuaderno que tiene las soluciones."""
    cells = [cell for cell in nbformat.read(source, 4).cells if cell.cell_type == "code"]
    tests = [(cell.metadata.nbgrader, parse(cell.source)) for cell in cells if is_grade(cell)]
    if not tests:
        raise ValueError(f"«{source}» no tiene celdas de prueba de nbgrader.")
    if not any("BEGIN SOLUTION" in cell.source for cell in cells):
        raise ValueError(f"«{source}» es la versión para estudiantes: califica con la que tiene las soluciones.")
    data_cells = [cell.source for cell in cells if is_locked(cell) and not is_grade(cell)]
    solved = bound(parse_all(cell.source for cell in cells if not is_locked(cell)))
    internal = {*dir(builtins), *bound(statement for _, test in tests for statement in test)} - solved
    given = {"STUDENT_ID", *internal, *bound(parse_all(data_cells))}
    exercises = [Exercise(about.grade_id, float(about.points), test, read(test) - given) for about, test in tests]
    return Assignment(source.stem, data_cells, exercises, declared_identifiers([cell.source for cell in cells]))


def write_student_version(source: Path, target: Path) -> None:
    """Escribe la tarea sin soluciones ni pruebas ocultas."""
    notebook = nbformat.read(source, 4)
    for step in (ClearOutput(), LockCells(), ClearSolutions(code_stub={"python": STUB}), ClearHiddenTests()):
        notebook, _ = step.preprocess(notebook, {})
    version = metadata.version("rbmlib")
    check = VERSION_CHECK.format(version=version, numbers=[int(part) for part in version.split(".")])
    notebook.cells.insert(1, nbformat.v4.new_code_cell(check))
    nbformat.write(notebook, target)
