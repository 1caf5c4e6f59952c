"""La tabla de notas: una fila por persona, con la nota en blanco donde hay duda."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from rbmlib.teaching import canonical
from rbmtareas.assignments import Assignment, read_assignment
from rbmtareas.exports import read_uploads
from rbmtareas.grading import Mark, grade
from rbmtareas.identity import Claim, read_claim, settle
from rbmtareas.roster import Roster
from rbmtareas.steps import has_other_data, is_attempt

Tell = Callable[[str], None]


def grade_class(source: Path, place: Path, roster_path: Path | None, seconds: int, tell: Tell) -> pd.DataFrame:
    """Califica una carpeta o un zip. ``tell`` recibe una línea por persona, y otra por cada aviso."""
    assignment, uploads = read_assignment(source), read_uploads(place)
    claims = [read_claim(upload, assignment) for upload in uploads if upload.stem is not None]
    accounts = {claim.upload.account for claim in claims} - {""}
    for upload in uploads:
        if upload.stem is None and upload.account not in accounts:
            tell(f"No es un cuaderno, y no se califica: {upload.path}")
    if not claims:
        raise ValueError(f"No hay cuadernos en «{place}».")
    roster = None
    if roster_path:
        roster = Roster(roster_path, {canonical(text) for c in claims for text in (c.filed, c.declared) if text})
        tell(f"Personas en la lista: {len(roster.identifiers)}, según su columna «{roster.column}».")
    settle(claims, roster)

    people, rows = _people(claims, assignment, tell), []
    claims = [claim for person in people for claim in person]
    for person in people:
        mark, upload = _mark_person(person, claims, assignment, seconds), person[0].upload
        files = ", ".join(claim.upload.path for claim in person)
        rows.append(_row(person[0].identifier or upload.account or upload.path, mark, tell, upload.name, files))
    present = {claim.key for claim in claims}
    for key, identifier in roster.identifiers.items() if roster else ():
        if key not in present:
            rows.append(_row(identifier, _blank(assignment, "No entregó ningún cuaderno a su nombre."), tell))
    return pd.DataFrame(rows)


def _people(claims: list[Claim], assignment: Assignment, tell: Tell) -> list[list[Claim]]:
    """Los cuadernos que cuentan de cada persona: los de esta tarea, si los hay, y del último intento."""
    groups = defaultdict(list)
    for claim in claims:
        groups[_person(claim)].append(claim)
    people = []
    for group in groups.values():
        attempts = [claim for claim in group if is_attempt(assignment, claim.upload.cells or [])] or group
        last = max(claim.upload.date for claim in attempts)
        people.append([claim for claim in attempts if claim.upload.date == last])
        for claim in group:
            if claim not in people[-1]:
                tell(f"No se califica, porque cuenta otro cuaderno de la misma persona: {claim.upload.path}")
    return people


def _person(claim: Claim) -> tuple[str, str]:
    return claim.upload.platform, claim.upload.account or claim.key or claim.upload.path


def _mark_person(person: list[Claim], everyone: list[Claim], assignment: Assignment, seconds: int) -> Mark:
    first = person[0]
    others = [claim for claim in everyone if _person(claim) != _person(first)]
    taken = {claim.key for claim in others if not claim.mismatch}
    marks = [_mark_notebook(claim, assignment, seconds, taken) for claim in person]
    doubts = [claim.doubt for claim in person if claim.doubt]
    doubts += [
        f"«{other.upload.path}» lleva el mismo identificador."
        for other in others
        if first.key and other.key == first.key and other.confirmed >= first.confirmed
    ]
    if any((claim.key, mark.points) != (first.key, marks[0].points) for claim, mark in zip(person, marks, strict=True)):
        totals = (f"«{claim.upload.path}»: {_shown(mark)}" for claim, mark in zip(person, marks, strict=True))
        return _blank(assignment, f"Entregó cuadernos que difieren en nota o en identificador ({'; '.join(totals)}).")
    if len(person) > 1:
        marks[0].warnings.append(f"Dan la misma nota: {', '.join(claim.upload.path for claim in person)}.")
    return _withhold(marks[0], doubts)


def _mark_notebook(claim: Claim, assignment: Assignment, seconds: int, taken: set[str]) -> Mark:
    cells = claim.upload.cells
    if cells is None:
        return _blank(assignment, "El archivo no es un cuaderno legible.")
    if not is_attempt(assignment, cells):
        return _blank(assignment, "El cuaderno no tiene ninguna respuesta de esta tarea: puede ser de otra.")
    if not claim.identifier:
        return _blank(assignment)
    mark = grade(assignment, cells, claim.identifier, seconds)
    # Un número calculado con otros datos falla aunque el método sea bueno. Si son los de un compañero, debe fallar.
    doubts = []
    if claim.mismatch:
        mark.warnings.append(f"STUDENT_ID, «{claim.declared}», no coincide con «{claim.identifier}».")
        if canonical(claim.declared) not in taken:
            doubts.append("Lo que falla puede deberse a que trabajó con otros datos.")
    if has_other_data(assignment, cells):
        doubts.append("Su celda de datos es de otra edición de la tarea, o está cambiada.")
    return _withhold(mark, doubts if 0 in mark.points.values() else [])


def _blank(assignment: Assignment, *reasons: str) -> Mark:
    return Mark({exercise.name: None for exercise in assignment.exercises}, warnings=list(reasons))


def _withhold(mark: Mark, doubts: list[str]) -> Mark:
    if not doubts:
        return mark
    provisional = [] if _total(mark) is None else [f"Sin esa duda, sacaría {_shown(mark)}."]
    return Mark(dict.fromkeys(mark.points), mark.comments, [*mark.warnings, *dict.fromkeys(doubts), *provisional])


def _total(mark: Mark) -> float | None:
    return None if None in mark.points.values() else sum(points or 0.0 for points in mark.points.values())


def _shown(mark: Mark) -> str:
    return "en blanco" if (total := _total(mark)) is None else f"{total:g}"


def _row(student: str, mark: Mark, tell: Tell, name: str = "", files: str = "") -> dict[str, Any]:
    tell(f"{student} ({name}): {_shown(mark)}" if name not in student else f"{student}: {_shown(mark)}")
    for warning in mark.warnings:
        tell(f"    {warning}")
    about = {"comentarios": " | ".join([*mark.warnings, *mark.comments]), "nombre": name, "archivo": files}
    return {"estudiante": student, **mark.points, "total": _total(mark), **about}
