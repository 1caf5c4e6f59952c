"""Los datos de cada tarea no cambian, y su solución vale con los de cualquier estudiante."""

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("number", "summary", "expected"),
    [
        (1, "rbm.W[0, 0], rbm.b[-1], np.arange(140) @ data.ravel()", [-0.5285056804, 0.7142998719, 3723.0]),
        (2, "x[0], x[-1], np.arange(15) @ y", [1.5664913217, 0.5971742337, 80.0]),
        (3, "p[0], p[-1], review", [0.3657754272, 0.2662516396, 0.5177849838]),
    ],
)
def test_data_of_each_assignment_never_change(solution, number, summary, expected):
    exec(solution(number)["datos"], scope := {"STUDENT_ID": "a1234"})
    assert eval(summary, scope) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_solutions_pass_with_any_student_and_any_generator_stream(solution, number, monkeypatch):
    default_rng = np.random.default_rng
    for seed in range(5):
        monkeypatch.setattr(np.random, "default_rng", lambda _, seed=seed: default_rng(seed))
        exec("\n".join(solution(number, f"a{seed}").values()), {})
