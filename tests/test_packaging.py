"""El paquete: lo que declara, lo que contiene y el número de su versión."""

import ast
import configparser
import re
import sys
import tomllib
import zipfile
from contextlib import chdir
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from execution import versions
from hatchling.build import build_wheel
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from publication import WHEEL

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
PACKAGES = {"rbmlib": ROOT, "rbmlab": ROOT / "apps", "rbmtareas": ROOT / "apps"}
OWN_MODULES = {*PACKAGES, "book", *(path.stem for path in ROOT.glob("book/_ext/*.py"))}
EXTRAS = {
    "rbmlib": [],
    "apps/rbmlab": ["laboratorio"],
    "apps/rbmtareas": ["docente"],
    "book/_ext": ["libro"],
    "book/_material": ["material"],
}
# Lo que rbmlib solo importa dentro de una función, con el extra que lo trae. Sin ello, todo lo demás funciona.
OPTIONAL = {
    "arviz_base": "arviz",  # to_arviz
    "arviz": "pruebas",  # to_arviz, solo si ya está instalado
    "IPython": "libro",  # guard, que solo se usa en los cuadernos
}


def requirements(*extras):
    """Lo que pide el proyecto con esos extras, sin las dependencias indirectas."""
    found = [Requirement(text) for text in PROJECT["dependencies"]]
    for extra in extras:
        for need in map(Requirement, PROJECT["optional-dependencies"][extra]):
            found += requirements(*need.extras) if need.name == "rbmlib" else [need]
    return found


def imports(path):
    """Cada módulo ajeno que importa el archivo, y si lo hace dentro de una función."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    deferred = {inner for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) for inner in ast.walk(node)}
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and not node.level:
            names = [node.module]
        for module in {name.partition(".")[0] for name in names} - OWN_MODULES - sys.stdlib_module_names:
            yield module, node in deferred


def test_every_imported_module_is_declared():
    providers, missing = metadata.packages_distributions(), set()
    for folder, extras in EXTRAS.items():
        for path in (ROOT / folder).rglob("*.py"):
            for module, deferred in imports(path):
                optional = [OPTIONAL[module]] if folder == "rbmlib" and deferred and module in OPTIONAL else []
                declared = {canonicalize_name(need.name) for need in requirements(*extras, *optional)}
                if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module]))):
                    missing.add(f"{module} ({path.relative_to(ROOT).as_posix()})")
    assert not missing, f"Declara en pyproject.toml, con su versión mínima: {', '.join(sorted(missing))}"


def test_every_dependency_has_a_lower_bound():
    for need in requirements(*PROJECT["optional-dependencies"]):
        assert any(bound.operator == ">=" for bound in need.specifier), f"Falta la versión mínima de {need.name}"


def test_conda_gets_the_versions_of_the_figures():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))["dependencies"]
    project, *pins = environment[-1]["pip"]
    extras = re.fullmatch(r"--editable \.\[(.*)\]", project)[1].split(",")
    installed = versions(*map(str, requirements(*extras)))
    tested = map(Requirement, SETTINGS["tool"]["uv"]["constraint-dependencies"])
    expected = [
        f"{pin.name}{pin.specifier}"
        for pin in tested
        if pin.name in installed and (not pin.marker or pin.marker.evaluate({"python_version": "3.11"}))
    ]
    assert "python=3.11" in environment
    assert pins == expected, "environment.yml debe repetir las versiones de constraint-dependencies que instala"


def test_the_changelog_starts_with_this_version_and_says_who_must_act():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    releases = re.findall(r"^## (.*)", changelog, re.MULTILINE)
    assert re.fullmatch(r"\d+\.\d+\.\d+", PROJECT["version"]), "los cuadernos descargados comparan tres números"
    assert releases[0] == PROJECT["version"] and releases == sorted(set(releases), key=Version, reverse=True)
    assert set(re.findall(r"^### (.*)", changelog, re.MULTILINE)) <= {"Si das clase", "Si usas los modelos"}


def test_no_page_names_the_wheel_of_one_version():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("book/**/*.md"), *ROOT.glob("notebooks/**/*.ipynb")]
    stale = [path.name for path in pages if re.search(r"rbmlib-\d", path.read_text(encoding="utf-8"))]
    assert not stale, "Escribe rbmlib-X.Y.Z: el nombre del archivo cambia con cada versión"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    with chdir(ROOT):
        assert build_wheel(str(folder)) == WHEEL
    with zipfile.ZipFile(folder / WHEEL) as archive:
        yield archive


def test_the_wheel_holds_the_three_packages_whole_and_nothing_else(wheel):
    sources = {
        path.relative_to(home).as_posix()
        for package, home in PACKAGES.items()
        for path in (home / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert {"rbmlab/lab.css", "rbmlib/py.typed", "rbmlib/datasets/credito.csv", "rbmtareas/__init__.py"} <= sources
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == sources


def test_the_wheel_installs_both_commands(wheel):
    entry_points = configparser.ConfigParser()
    entry_points.read_string(wheel.read(f"rbmlib-{PROJECT['version']}.dist-info/entry_points.txt").decode())
    commands = entry_points["console_scripts"]
    assert set(commands) == {"rbm-laboratorio", "rbm-tareas"}
    for name, target in commands.items():
        command = metadata.EntryPoint(name, target, "console_scripts")
        assert f"{command.module.replace('.', '/')}.py" in wheel.namelist() and callable(command.load())
