"""Qué se ejecuta de una entrega, y dónde estaban sus pruebas.

Los datos y las pruebas se reconocen por su código: los metadatos de una celda se pierden al cambiar de editor, y
se heredan al copiarla.
"""

from dataclasses import dataclass, field

from rbmtareas.assignments import Assignment
from rbmtareas.statements import Statement, bound, parse, parse_all, read


@dataclass
class Step:
    """Un tramo de una celda, y los ejercicios cuya prueba lo seguía. Con ``is_test``, el tramo es de esa prueba."""

    statements: list[Statement] = field(default_factory=list)
    is_test: bool = False
    exercises: set[str] = field(default_factory=set)


def plan(assignment: Assignment, cells: list[str], declaration: Statement) -> list[Step]:
    """El cuaderno de arriba abajo, con los datos originales y con ``declaration`` en lugar de su STUDENT_ID."""
    steps = []
    for cell in cells:
        statements = [
            declaration if statement.code.startswith(("STUDENT_ID =", "STUDENT_ID:")) else statement
            for statement in parse(cell)
        ]
        for original in assignment.data_cells:
            statements = _restore(statements, parse(original))
        steps += _split_at_tests(statements, assignment)
    _trim_tests(steps)
    return steps


def is_attempt(assignment: Assignment, cells: list[str]) -> bool:
    """Si el cuaderno define o usa alguna de las respuestas que pide la tarea."""
    statements = parse_all(cells)
    names = bound(statements) | read(statements)
    return any(exercise.answers & names for exercise in assignment.exercises)


def has_other_data(assignment: Assignment, cells: list[str]) -> bool:
    """Si el cuaderno siembra sus datos de otra forma, como el de otra edición de la tarea."""
    statements = parse_all(cells)
    seeds = [statement for statement in parse_all(assignment.data_cells) if "STUDENT_ID" in statement.reads]
    return any(
        seed not in statements and any(seed.binds == other.binds and seed.reads & other.reads for other in statements)
        for seed in seeds
    )


def _restore(statements: list[Statement], original: list[Statement]) -> list[Statement]:
    """En una copia de la celda de datos, deshace los cambios y conserva lo añadido."""
    data = [statement for statement in original if not statement.code.startswith(("import ", "from "))]
    lost = [statement for statement in data if statement not in statements]
    if len(lost) > len(data) / 2:  # es otra celda
        return statements
    edited = {statement.binds: statement for statement in lost if statement.binds}
    return [statement if statement in original else edited.pop(statement.binds, statement) for statement in statements]


def _split_at_tests(statements: list[Statement], assignment: Assignment) -> list[Step]:
    """Separa, en una celda, lo que escribió el estudiante de lo que pertenece a una prueba."""
    ends = {}
    tests = set()
    for exercise in assignment.exercises:
        checks = [line for line in exercise.test if line.code.startswith("assert ") or line.reads & exercise.answers]
        if places := [place for place, statement in enumerate(statements) if statement in checks]:
            ends[exercise.name] = places[-1]
            tests.update(exercise.test)
    steps: list[Step] = []
    for place, statement in enumerate(statements):
        if not steps or steps[-1].is_test or statement in tests:
            steps.append(Step(is_test=statement in tests))
        steps[-1].statements.append(statement)
        steps[-1].exercises.update(name for name, end in ends.items() if end == place)
    return steps


def _trim_tests(steps: list[Step]) -> None:
    """De las pruebas copiadas solo quedan las variables que el estudiante usa y que no pisan una suya."""
    own: set[str] = set()
    for step in steps:
        if not step.is_test:
            own |= bound(step.statements)
        elif bound(step.statements) & own:
            step.statements = []
    wanted = read(statement for step in steps if not step.is_test for statement in step.statements)
    for step in reversed(steps):
        if step.is_test and not bound(step.statements) & wanted:
            step.statements = []
        wanted |= read(step.statements)
