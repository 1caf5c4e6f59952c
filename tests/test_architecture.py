"""Las importaciones van en un solo sentido, y los archivos de fórmulas solo saben de números.

Cuenta todo lo que un módulo alcanza, también a través de otros y dentro de sus funciones.
"""

import ast
import subprocess
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in (ROOT / "rbmlib").rglob("*.py")
}
LEVELS = {"teaching": 4, "__init__": 3, "lab": 3, "plots": 2, "rbm": 1, "bnn": 1}  # lo demás es la base, el nivel 0
# Un archivo nuevo, suelto en el paquete o dentro de rbm o de bnn, es de fórmulas mientras no se anote aquí.
NOT_FORMULAS = {"__init__", "fidelity"}
NOT_FORMULAS |= {f"bnn.{name}" for name in ("brnn", "classifier", "inputs", "migration", "regressor", "sampled")}
NOT_FORMULAS |= {"bnn.export"}
NOT_FORMULAS |= {
    f"rbm.{name}" for name in ("binned", "columns", "encoding", "features", "history", "machine", "synthesis")
}
FOR_FORMULAS = ("numpy", "scipy", "emcee", "arviz_stats", "sklearn.exceptions")
FOR_FORMULAS += ("collections", "copy", "dataclasses", "functools", "itertools", "math", "typing", "warnings")


@cache
def imported_names(module, source):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names += [f"{origin}.{alias.name}" for alias in node.names]
    return names


def files_run(name, sources):
    """Los archivos que ejecuta importar ``name``. La portada del paquete solo cuenta si se le pide algo a ella."""
    parts = name.split(".")
    prefixes = [".".join(parts[:end]) for end in range(2, len(parts) + 1)]
    found = [file for prefix in prefixes for file in (prefix, f"{prefix}.__init__") if file in sources]
    return (found or ["rbmlib.__init__"]) if parts[0] == "rbmlib" else [name]


def reach(module, sources):
    seen, pending = set(), [module, *files_run(module, sources)]
    while pending:
        if (current := pending.pop()) not in seen:
            seen.add(current)
            for name in imported_names(current, sources.get(current, "")):
                pending += files_run(name, sources)
    return seen


def violations(sources):
    """Las parejas (módulo, algo que alcanza y no debería)."""
    found = set()
    for module in sources:
        inside, own = module.removeprefix("rbmlib."), module.split(".")[1]
        formula = (own in ("rbm", "bnn") or own == inside) and inside not in NOT_FORMULAS
        for name in reach(module, sources):
            if name in sources:
                part = name.split(".")[1]
                front = {own, part} == {"lab", "__init__"}  # la portada abre el laboratorio, y este usa sus nombres
                wrong = part != own and part in LEVELS and LEVELS[part] >= LEVELS.get(own, 0) and not front
            else:
                wrong = formula and not f"{name}.".startswith(tuple(f"{allowed}." for allowed in FOR_FORMULAS))
            if wrong:
                found.add((inside, name))
    return found


def test_the_house_is_in_order():
    assert not violations(SOURCES)


@pytest.mark.parametrize(
    ("module", "line", "expected"),
    [
        ("rbm.model", "from rbmlib import BayesianNeuralNetwork", ("rbm.model", "rbmlib.models.classifier")),
        ("rbm.machine", "import rbmlib", ("rbm.machine", "rbmlib.models.classifier")),
        ("rbm.machine", "from ..bnn import hmc", ("rbm.machine", "rbmlib.bnn.hmc")),
        ("bnn.sampling", "from rbmlib.models.validation import check_choice", ("bnn.sampling", "pandas")),
        ("numerics", "def f():\n    import pandas", ("rbm.gradient", "pandas")),
        ("rbm.__init__", "from tqdm import tqdm", ("rbm.model", "tqdm.tqdm")),
        ("rbm.nuevo", "from rbmlib.datasets.images import binary_digits", ("rbm.nuevo", "pandas")),
        ("tables.values", "from rbmlib.plots import BLUE", ("bnn.inputs", "rbmlib.plots.style")),
    ],
)
def test_a_wrong_import_is_caught(module, line, expected):
    name = f"rbmlib.{module}"
    assert expected in violations(SOURCES | {name: f"{SOURCES.get(name, '')}\n{line}\n"})


def test_importing_the_package_loads_no_interface():
    code = "import sys, rbmlib; print(*{'streamlit', 'plotly', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
