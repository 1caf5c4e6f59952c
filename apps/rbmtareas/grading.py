"""Los puntos de un cuaderno: se ejecuta de arriba abajo, y cada prueba original, donde le toca."""

import contextlib
import re
import tempfile
from dataclasses import dataclass, field

from rbmtareas.assignments import Assignment, Exercise
from rbmtareas.kernel import SETUP_SECONDS, STOPPED, Failure, Kernel
from rbmtareas.statements import bound, join
from rbmtareas.steps import Step, declaration, plan

JUDGE = "__import__('rbmtareas.judge').judge"
UNANSWERED = ("NameError", "NotImplementedError")
# Fallos que pueden deberse a la máquina que califica, y no a la respuesta.
INCONCLUSIVE = (STOPPED, "MemoryError", "ModuleNotFoundError", "FileNotFoundError", "StdinNotImplementedError")


@dataclass
class Mark:
    """Los puntos de cada ejercicio, con ``None`` donde hay duda. Los avisos salen además en pantalla."""

    points: dict[str, float | None]
    comments: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def grade(assignment: Assignment, cells: list[str], identifier: str, seconds: int) -> Mark:
    """Califica las celdas de código de un cuaderno con los datos de ``identifier``."""
    data = join([declaration(identifier), *(statement for cell in assignment.data for statement in cell)])
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(Kernel(folder)) as kernel,
    ):
        if failure := kernel.run(data, SETUP_SECONDS):
            raise ValueError(f"fallan las celdas de datos de la tarea. ({failure})")
        run = _Run(kernel, data, seconds)
        run.follow(plan(assignment, cells, identifier), assignment.exercises)

    mark = Mark({}, warnings=[f"Una celda de la entrega se detuvo: {failure}." for failure in run.stopped])
    for exercise in assignment.exercises:
        failure = run.verdicts[exercise.name]
        if failure is None:
            mark.points[exercise.name] = exercise.points
        elif failure.kind in INCONCLUSIVE:
            mark.points[exercise.name] = None
            mark.warnings.append(f"{exercise.name} no se pudo probar: {failure}")
        else:
            mark.points[exercise.name] = 0.0
            mark.comments.append(f"{exercise.name}: {failure}")
    return mark


@dataclass
class _Run:
    kernel: Kernel
    data: str
    seconds: int
    verdicts: dict[str, Failure | None] = field(default_factory=dict)
    stopped: list[Failure] = field(default_factory=list)
    _missing: dict[str, set[str]] = field(default_factory=dict)  # por ejercicio, el nombre que le faltó
    _broken: dict[str, Failure] = field(default_factory=dict)  # por nombre, el fallo de la celda que lo define

    def follow(self, steps: list[Step], exercises: list[Exercise]) -> None:
        """Prueba cada ejercicio donde está su prueba y, mientras falle, cuando cambia su respuesta y al final."""
        # Una respuesta es un borrador hasta que llega su prueba, o la respuesta de otro ejercicio.
        ahead = {name for step in steps for name in step.exercises}
        current: list[Exercise] = []
        for step in steps:
            names = bound(step.statements)
            answered = [exercise for exercise in exercises if names & exercise.answers]
            for exercise in current:
                if exercise.name in ahead and any(other not in current for other in answered):
                    ahead.remove(exercise.name)
                    self._test(exercise)
            current = answered or current
            if step.statements and (failure := self.kernel.run(join(step.statements), self.seconds)):
                self._broken |= dict.fromkeys(names, self._cause(failure))
                self.stopped += [failure] * (failure.kind == STOPPED)
            ahead -= step.exercises
            for exercise in exercises:
                changed = names & (exercise.answers | self._missing.get(exercise.name, set()))
                if exercise.name in step.exercises or (changed and exercise.name not in ahead):
                    self._test(exercise)
        for exercise in exercises:
            if not (failure := self.verdicts.get(exercise.name)) or failure.kind != STOPPED:
                self._test(exercise)

    def _test(self, exercise: Exercise) -> None:
        before = self.verdicts.get(exercise.name, Failure(UNANSWERED[0], ""))
        if before is None:
            return
        load, test = f"{JUDGE}.load({sorted(exercise.answers)}, {self.data!r})", f"{JUDGE}.run({join(exercise.test)!r})"
        failure = self.kernel.run(load, SETUP_SECONDS, False) or self.kernel.run(test, self.seconds, False)
        if failure is None:
            self.verdicts[exercise.name] = None
            return
        self._missing[exercise.name] = _undefined(failure)
        failure = self._cause(failure, exercise.answers if failure.kind == "NotImplementedError" else None)
        # Se comenta el primer fallo de una respuesta: los siguientes pueden ser de otra cosa con el mismo nombre.
        if before.kind in UNANSWERED or failure.kind in INCONCLUSIVE:
            self.verdicts[exercise.name] = failure

    def _cause(self, failure: Failure, names: set[str] | None = None) -> Failure:
        """Si un nombre falta, o sigue sin responder, porque falló la celda que lo define, ese otro fallo."""
        return next((self._broken[name] for name in names or _undefined(failure) if name in self._broken), failure)


def _undefined(failure: Failure) -> set[str]:
    return set(re.findall(r"^name '(\w+)'", failure.message)) if failure.kind == "NameError" else set()
