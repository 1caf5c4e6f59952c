"""Las aplicaciones solo usan de la biblioteca lo que puede usar cualquiera que lea el manual."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import rbmlib

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "book/manual/referencia.md").read_text(encoding="utf-8")
DOCUMENTED = set(re.findall(r"\.\. auto\w+:: ([\w.]+)", REFERENCE))
MODELS = rbmlib.RestrictedBoltzmannMachine, rbmlib.BayesianNeuralNetwork, rbmlib.BayesianNeuralRegressor


def is_public(origin, name):
    module = import_module(origin)
    exported = origin in ("rbmlib", "rbmlib.datasets", "rbmlib.plots", "rbmlib.teaching") and name in module.__all__
    if exported or f"{origin}.{name}" in DOCUMENTED:
        return True
    if origin not in DOCUMENTED or name.startswith("_"):
        return False
    if callable(member := getattr(module, name)):  # automodule solo muestra lo propio, y si tiene descripción
        return member.__module__ == origin and bool(member.__doc__)
    return bool(re.search(rf"(?m)^{name} = .*#:", inspect.getsource(module)))


def is_public_attribute(name):
    if name.startswith("_"):
        return name.endswith("__")
    if not name.endswith("_"):
        return True
    described = any(hasattr(model, name) or re.search(rf"(?m)^\s*{name}$", model.__doc__) for model in MODELS)
    return described and name not in ("encoder_", "model_")  # por ellos se llega a las piezas internas


def private_names(source):
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names if alias.name.startswith("rbmlib")]
        elif isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("rbmlib")):
            found += [alias.name for alias in node.names if node.level or not is_public(node.module, alias.name)]
        elif (
            isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self" and not is_public_attribute(node.attr)
        ):
            found.append(node.attr)
    return found + [name for name in re.findall(r'attr\([^,]+, "(\w+)"', source) if not is_public_attribute(name)]


@pytest.mark.parametrize("application", ["rbmlab", "rbmtareas"])
def test_an_application_uses_only_public_names(application):
    found = {
        path.name: private_names(path.read_text(encoding="utf-8")) for path in ROOT.glob(f"apps/{application}/*.py")
    }
    assert "__init__.py" in found and not {name: names for name, names in found.items() if names}


@pytest.mark.parametrize(
    "line",
    [
        "from rbmlib.tables.values import is_number",
        "from rbmlib.fidelity import as_table",
        "from rbmlib.fidelity import MAX_MEASURED",
        "from ..tables import schema",
        "import rbmlib.tables",
        "model._states",
        'getattr(model, "_states")',
        "model.preparation_.schema",
        "model.encoder_.schema",
    ],
)
def test_a_private_name_is_caught(line):
    assert private_names(line)
