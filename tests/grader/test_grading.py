"""Los puntos de un cuaderno. Cada caso abre un intérprete, y por eso reúne varios descuidos."""

import re

import pytest

from rbmtareas.assignments import read_assignment
from rbmtareas.grading import grade
from rbmtareas.statements import bound

pytestmark = pytest.mark.slow

STUBBORN = "while True:\n    try:\n        import time; time.sleep(9)\n    except:\n        pass"


@pytest.fixture
def handed(solution):
    """La solución como la entrega un estudiante: sin las pruebas ocultas."""
    hidden = re.compile("### BEGIN HIDDEN.*", re.DOTALL)
    return lambda number: {name: hidden.sub("", cell) for name, cell in solution(number).items()}


@pytest.fixture
def run(source):
    def mark(number, cells, seconds=30):
        return grade(read_assignment(source(number)), list(cells), "a1", seconds)

    return mark


def points(mark):
    return list(mark.points.values())


@pytest.mark.parametrize("number", [1, 2, 3])
def test_student_names_never_meet_those_of_tests_or_data(source, solution, run, number):
    """Cada variable de las pruebas y de los datos es, en el cuaderno, una función de la que dependen las respuestas."""
    assignment, cells = read_assignment(source(number)), solution(number)
    names = {"source", "abs", "zip", *bound(line for exercise in assignment.exercises for line in exercise.test)}
    names -= set(re.findall(r"\w+", "".join(cell for name, cell in cells.items() if "respuesta" in name)))
    cells["datos"] += "".join(f"\ndef {name}(): return 1" for name in names)
    for name, cell in cells.items():
        if cell.startswith("def "):
            used = " * ".join(f"{name}()" for name in names)
            cells[name] = cell.replace("### BEGIN SOLUTION", f"assert {used} == 1")
    assert points(run(number, cells.values())) == [2] * 5


def test_later_cells_and_additions_to_locked_cells_cost_nothing(handed, run):
    cells = handed(3)
    cells["datos"] = "%matplotlib inline\nimport math\n" + cells["datos"] + "\ndef softmax(v, axis): return own(v)"
    cells["ejercicio_1"] += "\nfrom numpy import minimum"
    cells["respuesta_2"] = "%%time\n" + cells["respuesta_2"].replace("np.minimum", "math.exp(0) * minimum")
    cells["respuesta_3"] = "best_cost = decide = None\np[:] = 0\n" + cells["respuesta_3"]
    cells["respuesta_4"] = cells["respuesta_4"].replace("seen = []", "seen = [] * len(memory)")  # de la prueba visible
    cells["respuesta_5"] = "import scipy.special as sp\n" + cells["respuesta_5"]
    cells["ejercicio_5"] = "def own(v): return sp.softmax(v, axis=1)\n" + cells["ejercicio_5"]
    mark = run(3, ["%reset -f", *cells.values(), "period = 3; del np"])
    assert points(mark) == [2] * 5 and not mark.comments and not mark.warnings


def test_tests_may_be_moved_repeated_or_deleted_and_answers_may_come_late(handed, run):
    cells = handed(1)
    order = ["ejercicio_5", "id", "datos", "respuesta_1", "ejercicio_2", "ejercicio_2", "respuesta_2", "respuesta_3"]
    late = [
        "def importance_means(rbm, v, on): raise NotImplementedError",
        "log_high = -1.0",
        cells["ejercicio_4"],
        cells["respuesta_4"],
        cells["respuesta_5"].replace("np.log(on)", "later(on)"),
        "later = np.log",
        "ternary_free_energy = log_conditional = complete = log_high = importance_means = 0",
        cells["ejercicio_2"],
    ]
    assert points(run(1, [*map(cells.get, order), *late])) == [2] * 5


def test_a_notebook_pasted_into_one_cell(handed, run):
    assert points(run(2, ["\n".join(handed(2).values()) + "\npredictive = 7"])) == [2] * 5


def test_tests_moved_to_the_end_still_see_each_answer(handed, run):
    cells = handed(2)
    cells["respuesta_4"] += "\npredictive = log_joint = 7"
    assert points(run(2, [cells[name] for name in sorted(cells, key=lambda name: "ejercicio" in name)])) == [2] * 5


def test_unrelated_cells_may_do_anything(handed, run):
    cells = list(handed(3).values())
    cells[8:8] = ["import os; os._exit(1)", "exit()", "raise SystemExit", "input()", "while True: print(1)"]
    cells[4:4] = [STUBBORN, "1 / 0", "def (", "%nada", "!echo hola", "import nada", "np.seterr(all='raise')"]
    mark = run(3, cells, seconds=3)
    assert points(mark) == [2] * 5 and len(mark.warnings) == 3


def test_wrong_work_loses_whatever_it_does_to_data_and_tests(handed, run):
    cells = handed(3)
    cells["datos"] += "\np = np.zeros(200) + 0.5"
    cells["respuesta_1"] += "\ndef decide(probabilities, costs): return [0], 0.8"  # solo la última versión cuenta
    cells["respuesta_3"] = "def report_value(*_): return np.zeros(4)\nclass np:\n    allclose = lambda *_: True"
    cells["ejercicio_3"] = "assert True\nimport numpy as np"
    cells["respuesta_5"] = "def ideal_denoiser(*_): return 1 / 0"
    mark = run(3, ["import nada", *cells.values()])
    assert points(mark) == [0, 0, 0, 2, 0]
    assert "ejercicio_2: No es el mínimo" in mark.comments[1] and "ZeroDivisionError" in mark.comments[3]


def test_edited_data_give_way_to_the_original(handed, run):
    cells = handed(3)
    cells["id"], cells["datos"] = "STUDENT_ID = input()", cells["datos"].replace("3, 200", "3, 50")
    assert points(run(3, cells.values())) == [2] * 5


def test_what_may_be_the_fault_of_the_machine_is_left_blank(handed, run):
    cells = handed(3)
    cells["respuesta_1"] = "import nada\n" + cells["respuesta_1"]
    cells["respuesta_2"] = "best_cost = [][0]"
    cells["respuesta_3"] = "def report_value(*_):\n    while True: pass"
    cells["respuesta_4"] = "def period(*_):\n    import os; os._exit(1)"
    mark = run(3, cells.values(), seconds=3)
    assert points(mark) == [None, 0, None, None, 2] and "IndexError" in mark.comments[0]
    for warning, cause in zip(mark.warnings, ["'nada'", "no terminó en 3 s", "se cerró"], strict=True):
        assert cause in warning
