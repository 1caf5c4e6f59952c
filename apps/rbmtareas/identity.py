"""De quién es cada cuaderno, según su nombre de archivo, su STUDENT_ID, la plataforma y la lista."""

import re
from dataclasses import dataclass

from rbmlib.teaching import canonical
from rbmtareas.assignments import Assignment, declared_identifiers
from rbmtareas.exports import Upload
from rbmtareas.roster import Roster

COPY_MARKS = re.compile(r"^(copia de |copy of )+|( ?\(\d+\)|-copy\d*|( -)? (copia|copy)( \d+)?)+$", re.IGNORECASE)
RESUBMISSION = re.compile(r"-\d{1,2}$")
GENERIC = re.compile(r"(tarea|entrega|untitled|sin.t[ií]tulo|cuaderno|notebook)(?![^\W\d_])|$")


@dataclass
class Claim:
    """``filed`` sale del nombre del archivo, y ``declared``, de STUDENT_ID; quedan vacíos si no dicen nada."""

    upload: Upload
    filed: str
    declared: str
    identifier: str = ""
    confirmed: bool = False  # por la cuenta de la plataforma, que el estudiante no elige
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
    filed = _stem(upload)
    written = [text for text in declared_identifiers(upload.cells or []) if text not in assignment.placeholders]
    for text in written:
        if re.search(rf"(?<![^\W_]){re.escape(canonical(text))}(?![^\W_])", canonical(filed)):
            return Claim(upload, text, text)
    declared = written[-1] if written else ""
    generic = GENERIC.match(canonical(filed)) or canonical(assignment.name) == canonical(_first_version(filed))
    # «mi trabajo» no compite con «a1234» cuando la plataforma ya dice quién lo subió.
    wordy = upload.account and re.search(r"\d", declared) and not re.search(r"\d", _first_version(filed))
    return Claim(upload, "" if generic or wordy else filed, declared)


def settle(claims: list[Claim], roster: Roster | None) -> None:
    """Da a cada cuaderno su identificador, o el motivo de la duda."""
    for claim in claims:
        if roster:
            _settle_with_roster(claim, roster)
        else:
            _settle_alone(claim)
    owners = {claim.key for claim in claims if not claim.mismatch}
    for claim in claims:
        if not claim.identifier:
            claim.doubt = "Ni el nombre del archivo ni STUDENT_ID dicen de quién es."
        elif claim.mismatch and not (roster or claim.confirmed or canonical(claim.declared) in owners):
            claim.doubt = f"El archivo dice «{claim.filed}», y STUDENT_ID, «{claim.declared}»: no se sabe de quién es."


def _settle_alone(claim: Claim) -> None:
    upload = claim.upload
    user = upload.name if upload.platform == "Blackboard" else ""
    claim.confirmed = bool(user) and canonical(user) in (canonical(claim.filed), canonical(claim.declared))
    renamed = upload.platform == "Canvas" and claim.filed != claim.declared
    filed = _first_version(claim.filed) if renamed else claim.filed
    claim.identifier = user if claim.confirmed else filed or claim.declared or user


def _settle_with_roster(claim: Claim, roster: Roster) -> None:
    stem = _stem(claim.upload)
    said = [canonical(text) for text in (stem, _first_version(stem), claim.declared)]
    named = roster.named(claim.upload.name) if claim.upload.name else set()
    possible = list(named) if len(named) == 1 else [key for key in said if key in (named or roster.identifiers)]
    if possible:
        claim.identifier, claim.confirmed = roster.identifiers[possible[0]], len(named) == 1
    else:
        _settle_alone(claim)
        claim.doubt = f"«{claim.identifier}» no está en la lista{' con ese nombre' if named else ''}."


def _stem(upload: Upload) -> str:
    return COPY_MARKS.sub("", (upload.stem or "").strip())


def _first_version(stem: str) -> str:
    """Sin el «-1» que Canvas añade al volver a entregar."""
    return COPY_MARKS.sub("", RESUBMISSION.sub("", stem))
