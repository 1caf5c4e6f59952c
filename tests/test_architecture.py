"""Las importaciones van en un solo sentido, y las fórmulas se cargan sin más que NumPy y emcee."""

import ast
import json
import re
import subprocess
import sys
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Cada carpeta solo importa de sí misma y de las líneas anteriores. Las de una misma línea no se conocen.
FLOORS = [
    ["rbmlib"],
    ["rbmlib.rbm", "rbmlib.bnn", "rbmlib.datasets", "rbmlib.teaching"],
    ["rbmlib.tables"],
    ["rbmlib.tables.reading", "rbmlib.rbm.encoding", "rbmlib.fidelity"],
    ["rbmlib.models"],
    ["rbmlib.plots"],
    ["rbmlab", "rbmtareas"],
]
FLOOR = {folder: height for height, folders in enumerate(FLOORS) for folder in folders}
LIGHT = FLOORS[0] + FLOORS[1]  # lo que debe funcionar en un navegador
SOURCES = {
    ".".join(path.relative_to(top).with_suffix("").parts): path.read_text(encoding="utf-8")
    for top, pattern in ((ROOT, "rbmlib/**/*.py"), (ROOT / "apps", "**/*.py"))
    for path in top.glob(pattern)
}


def folder_of(module):
    return module.rpartition(".")[0]


def imports(node, folder):
    """Los nombres que importa un trozo de código, también dentro de sus funciones. No cuentan los que son para mypy."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        origin = resolve_name("." * node.level + (node.module or ""), folder)
        yield from (f"{origin}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, folder)


def floor_of(name, sources):
    """La carpeta de un nombre del proyecto. Los de la portada pueden venir de cualquier parte de la biblioteca."""
    while "." in name:
        if name in FLOOR or name in sources:
            return name if name in FLOOR else folder_of(name)
        name = folder_of(name)
    return "rbmlib.plots" if name == "rbmlib" else name


def violations(sources):
    """Las parejas (módulo, carpeta de la que importa y no debería)."""
    found = set()
    for module, source in sources.items():
        own = folder_of(module)
        if module == "rbmlib.__init__":  # no está en un piso: es la puerta de todos
            continue
        for other in {floor_of(name, sources) for name in imports(ast.parse(source), own)} & FLOOR.keys():
            if other != own and FLOOR[other] >= FLOOR[own]:
                found.add((module, other))
    return found


def test_every_folder_has_a_floor():
    assert set(map(folder_of, SOURCES)) == FLOOR.keys()


def test_imports_run_one_way():
    assert not violations(SOURCES)


@pytest.mark.parametrize(
    ("module", "line", "folder"),
    [
        ("rbmlib.rbm.model", "from rbmlib import BayesianNeuralNetwork", "rbmlib.plots"),
        ("rbmlib.models.machine", "import rbmlib", "rbmlib.plots"),
        ("rbmlib.rbm.exact", "from ..bnn import hmc", "rbmlib.bnn"),
        ("rbmlib.bnn.nuevo", "from rbmlib.tables.values import as_table", "rbmlib.tables"),
        ("rbmlib.numerics", "def f():\n    from rbmlib.rbm.model import RBM", "rbmlib.rbm"),
        ("rbmlib.rbm.groups", "from rbmlib.rbm.encoding import Encoder", "rbmlib.rbm.encoding"),
        ("rbmlib.tables.values", "from rbmlib.models import storage", "rbmlib.models"),
        ("rbmlib.plots.style", "import rbmlab.figures", "rbmlab"),
        ("rbmtareas.marks", "from rbmlab.downloads import to_xlsx", "rbmlab"),
    ],
)
def test_a_wrong_import_is_caught(module, line, folder):
    assert violations({module: line} | dict.fromkeys(SOURCES.keys() - {module}, "")) == {(module, folder)}


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """Ejecuta código en un Python que, además de su biblioteca estándar, solo ve NumPy, emcee y rbmlib."""
    site = tmp_path_factory.mktemp("paquetes")
    (site / "rbmlib").symlink_to(ROOT / "rbmlib")
    for package in map(metadata.distribution, ("numpy", "emcee")):
        for top in {file.parts[0] for file in package.files} - {".."}:
            (site / top).symlink_to(package.locate_file(top))

    def run(code):
        command = [sys.executable, "-I", "-S", "-B", "-c", f"import sys; sys.path.append({str(site)!r})\n{code}"]
        return subprocess.run(command, capture_output=True, text=True, cwd=site)

    return run


@pytest.mark.parametrize("package", ["scipy", "pandas", "sklearn", "matplotlib", "tqdm"])
def test_the_bare_python_has_nothing_else(bare_python, package):
    assert f"No module named '{package}'" in bare_python(f"import {package}").stderr


def test_every_formula_loads_with_numpy_and_emcee(bare_python):
    modules = [module.removesuffix(".__init__") for module in SOURCES if folder_of(module) in LIGHT]
    result = bare_python(f"import {', '.join(modules)}")
    assert not result.returncode, result.stderr


def test_the_sheets_import_only_what_loads_there(bare_python):
    """Aparte de los estimadores, que solo usan los ejercicios abiertos."""
    sheets = [json.loads(path.read_bytes()) for path in ROOT.glob("notebooks/*/*.ipynb")]
    text = "\n".join("".join(cell["source"]) for sheet in sheets for cell in sheet["cells"])
    lines = set(re.findall(r"(?m)^from rbmlib\.[\w.]+ import [\w, ]+$", text))
    result = bare_python("\n".join(lines))
    assert len(lines) > 20 and not result.returncode, result.stderr


def test_an_rbm_learns_toy_data_and_emcee_samples_a_network_there(bare_python):
    result = bare_python(
        """
import numpy as np
from rbmlib import RBM, datasets
from rbmlib.bnn.posterior import Network, Posterior
from rbmlib.bnn.warmup import warm_up
from rbmlib.rbm import exact, likelihood, training

data, rng = datasets.bars_and_stripes(2), np.random.default_rng(0)
rbm = start = training.initial_rbm(data, 4, rng)
for _ in range(300):
    rbm = training.ascend(rbm, exact.exact_gradient(rbm, data), 1.0)
assert isinstance(rbm, RBM)
assert likelihood.log_likelihood(rbm, data).mean() > likelihood.log_likelihood(start, data).mean()

X, y = datasets.simulate_gap()
assert warm_up(Posterior(Network(1, 2), X, y > 0), 4, rng).walkers.shape == (4, 7)
assert len(datasets.load_reference("nuts_small")["X"]) and len(datasets.load_mnist()[0]) == 4000
"""
    )
    assert not result.returncode, result.stderr


def test_heavy_packages_load_only_when_a_name_needs_them():
    code = """
import sys, rbmlib
from rbmlib import RBM
print(*{"pandas", "scipy", "sklearn"} & set(sys.modules))
from rbmlib import *
print(*{"streamlit"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
