"""De quién es cada cuaderno, según su nombre de archivo, su STUDENT_ID, la plataforma y la lista."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rbmlib.teaching import canonical
from rbmtareas.assignments import Assignment, declared_identifiers
from rbmtareas.exports import Upload
from rbmtareas.roster import Roster

COPY_MARKS = re.compile(r"^(copia de |copy of )+|( ?\(\d+\)|-copy\d*|( -)? (copia|copy)( \d+)?)+$", re.IGNORECASE)
RESUBMISSION = re.compile(r"-\d{1,2}$")  # Canvas añade «-1» al volver a entregar
GENERIC = re.compile(r"(tarea|entrega|untitled|sin.t[ií]tulo|cuaderno|notebook)(?![^\W\d_])|$")


@dataclass
class Claim:
    """``filed`` sale del nombre del archivo, y ``declared``, de STUDENT_ID; quedan vacíos si no dicen nada."""

    upload: Upload
    file_names: list[str]  # como se comparan, con el sufijo de una reentrega y sin él
    filed: str = ""
    declared: str = ""
    identifier: str = ""
    confirmed: bool = False  # por la cuenta de la plataforma, que el estudiante no elige
    candidates: set[str] = field(default_factory=set)  # quiénes de la lista pueden ser esa cuenta
    doubt: str = ""

    @property
    def key(self) -> str:
        """El identificador, como se compara."""
        return canonical(self.identifier)

    @property
    def mismatch(self) -> bool:
        """Si el cuaderno se hizo con los datos de otro identificador."""
        return canonical(self.declared) not in ("", self.key)


def read_claim(upload: Upload, assignment: Assignment) -> Claim:
    """Lo que el cuaderno dice de sí mismo."""
    stem = COPY_MARKS.sub("", (upload.stem or "").strip())
    first_version = COPY_MARKS.sub("", RESUBMISSION.sub("", stem))
    claim = Claim(upload, file_names=[canonical(stem), canonical(first_version)])
    if not GENERIC.match(canonical(stem)) and canonical(assignment.name) not in claim.file_names:
        claim.filed = first_version if upload.platform == "Canvas" else stem
    for text in declared_identifiers(upload.cells or []):
        if text not in assignment.placeholders:
            claim.declared = text
            if canonical(text) in claim.file_names:
                claim.filed = text
                break
    return claim


def settle_alone(claim: Claim) -> None:
    """Da al cuaderno su identificador, o el motivo de la duda, cuando no hay lista."""
    upload = claim.upload
    user = upload.name if upload.platform == "Blackboard" else ""
    if user and canonical(user) in (canonical(claim.filed), canonical(claim.declared)):
        claim.identifier = user
        claim.confirmed = True
        return
    claim.identifier = claim.filed or claim.declared or user
    if not claim.identifier:
        claim.doubt = "Ni el nombre del archivo ni STUDENT_ID dicen de quién es."
    elif claim.mismatch:
        claim.doubt = f"El archivo dice «{claim.filed}», y STUDENT_ID, «{claim.declared}»: no se sabe de quién es."


def settle_with_roster(claim: Claim, roster: Roster) -> None:
    """Decide la cuenta, si figura tal cual en la lista. Si no, decide el cuaderno, y la cuenta puede desmentirlo."""
    upload = claim.upload
    exact = roster.with_user(upload.name)
    possible = exact
    if upload.name and upload.platform != "Blackboard":  # que da un usuario, y no un nombre
        possible = exact | roster.with_name(upload.name)
        claim.candidates = possible or set(roster.names)
    claim.confirmed = len(possible) == 1
    keys = exact if exact and claim.confirmed else [*claim.file_names, canonical(claim.declared)]
    for key in keys:
        if key in (possible or roster.identifiers):
            claim.identifier = roster.identifiers[key]
            return
    if possible:
        claim.doubt = f"El cuaderno no lleva el identificador que «{upload.name}» tiene en la lista."
        return
    settle_alone(claim)
    if claim.identifier:
        claim.doubt = f"«{claim.identifier}» no está en la lista."


def doubts_about(claim: Claim, others: list[Claim], absent: set[str]) -> Iterator[str]:
    """Por qué el cuaderno podría ser de otra persona. ``absent`` son quienes están en la lista y no entregaron."""
    if claim.doubt:
        yield claim.doubt
    elif claim.candidates & absent:
        yield f"La lista no confirma que «{claim.upload.name}» sea «{claim.identifier}»: puede ser quien no entregó."
    for other in others:
        prevails = claim.confirmed and not other.confirmed
        if claim.key and other.key == claim.key and not prevails:
            yield f"«{other.upload.path}» lleva el mismo identificador."
