"""Lo que el proyecto usa de otras bibliotecas sin que ellas lo prometan. Si algo cambia, aquí se dice qué revisar."""

import ast
import inspect
import re
from collections import namedtuple
from importlib import metadata, resources
from pathlib import Path

import emcee
import numpy as np
import pytest
from jupyter_client.manager import run_kernel
from spanish_theme import LABELS, skip_tuple_fields

ROOT = Path(__file__).parents[1]
FOLDERS = ("rbmlib", "apps", "book/_ext", "book/_material")
THEMES = ("pydata_sphinx_theme", "sphinx_book_theme")
# Los nombres ajenos con guion bajo que se permiten. Cada uno necesita su prueba en este archivo.
WATCHED = {"_render_traceback_"}


def text_of(packages, *suffixes):
    paths = [path for package in packages for path in Path(str(resources.files(package))).rglob("*")]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths if path.suffix in suffixes and path.is_file())


def own_text(*patterns):
    return "\n".join(path.read_text(encoding="utf-8") for pattern in patterns for path in ROOT.glob(pattern))


def borrowed_names(tree):
    """Los nombres que un archivo importa, lee como atributo o pasa a ``getattr`` y sus semejantes."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.ImportFrom(module=str(name)) | ast.alias(name=name):
                yield from name.split(".")
            case ast.Call(func=ast.Name("getattr" | "setattr" | "hasattr"), args=[_, ast.Constant(str(name)), *_]):
                yield name
            case ast.Subscript(value=ast.Call(func=ast.Name("vars")), slice=ast.Constant(str(name))):
                yield name


def defined_names(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.Attribute(value=ast.Name("self"), attr=name, ctx=ast.Store()):
                yield name


def test_no_foreign_name_with_an_underscore_goes_unwatched():
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    trees = {path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8")) for path in paths}
    known = {name for tree in trees.values() for name in defined_names(tree)}
    known |= {*WATCHED, "_material", *dir(namedtuple("Row", ""))}  # _replace y _asdict son públicos
    found = {
        f"{name} ({file})"
        for file in trees
        for name in borrowed_names(trees[file])
        if name.startswith("_") and not name.endswith("__") and name not in known
    }
    assert not found, f"Usa un nombre público, o añade aquí una prueba y anótalo en WATCHED: {sorted(found)}"


@pytest.fixture(scope="module")
def run():
    with run_kernel() as kernel:
        options = {"allow_stdin": False, "stop_on_error": False, "timeout": 120}
        yield lambda code: kernel.execute_interactive(code, **options)["content"]


def test_ipython_lets_an_exception_write_its_own_traceback(run):
    reply = run("error = ValueError(); error._render_traceback_ = lambda: ['Todavía no.']; raise error")
    assert reply["traceback"] == ["Todavía no."], (
        "IPython ya no llama a _render_traceback_: revisa rbmlib/teaching/checks.py y book/_ext/version_check.py"
    )


def test_ipykernel_tells_whether_someone_is_at_the_keyboard(run):
    reply = run("assert get_ipython().kernel.get_parent()['content']['allow_stdin'] is False")
    assert reply["status"] == "ok", "ipykernel ya no da allow_stdin en get_parent: revisa rbmlib/teaching/guards.py"


def test_exit_goes_through_ask_exit(run):
    reply = run("asked = []; get_ipython().ask_exit = lambda: asked.append(1); exit(); quit(); assert len(asked) == 2")
    assert reply["status"] == "ok", "exit() ya no llama a ask_exit: revisa IGNORE_EXIT en apps/rbmtareas/kernel.py"


def test_streamlit_looks_up_its_addresses_only_through_net_util():
    """Se lee su código en vez de ejecutarlo, porque si hubiera cambiado saldría a la red."""
    advice = "Streamlit averigua de otro modo la IP del equipo: revisa el parche de net_util en apps/rbmlab/launch.py"
    source = text_of(["streamlit"], ".py")
    for name in ("get_external_ip", "get_internal_ip"):
        assert set(re.findall(rf"(def |net_util\.|)\b{name}\b", source)) == {"def ", "net_util."}, advice
    assert "def get_external_ip(" in (resources.files("streamlit") / "net_util.py").read_text(encoding="utf-8"), advice


def test_streamlit_keeps_its_command_where_the_launcher_calls_it():
    scripts = metadata.distribution("streamlit").entry_points.select(group="console_scripts")
    assert scripts["streamlit"].value == "streamlit.web.cli:main", "Revisa _serve en apps/rbmlab/launch.py"


def test_streamlit_keeps_the_elements_that_the_laboratory_styles():
    frontend = text_of(["streamlit"], ".js")
    used = set(re.findall(r'data-testid="(\w+)', own_text("apps/rbmlab/*.css")))
    gone = [name for name in sorted(used) if not re.search(rf"{name}\b", frontend)]
    assert used and not gone, f"Streamlit ya no tiene estos data-testid de apps/rbmlab/lab.css: {gone}"


def test_openpyxl_says_which_characters_a_cell_refuses():
    from openpyxl.cell import cell

    pattern = getattr(cell, "ILLEGAL_CHARACTERS_RE", None)
    assert pattern and pattern.sub("", "a\0\n") == "a\n", "Revisa ILLEGAL_CHARACTERS_RE en apps/rbmlab/downloads.py"


def test_emcee_gives_a_move_what_the_hamiltonian_one_uses():
    calls = []

    class StepRight(emcee.moves.Move):
        def propose(self, model, state):
            assert isinstance(model, emcee.model.Model) and isinstance(model.random, np.random.RandomState)
            log_prob, _ = model.compute_log_prob_fn(state.coords + 1)
            accepted = np.array([True, False])
            return self.update(state, emcee.State(state.coords + 1, log_prob=log_prob), accepted), accepted

        def tune(self, state, accepted):
            calls.append(accepted.tolist())

    advice = "Cambió lo que emcee ofrece a un movimiento (model, update o tune): revisa rbmlib/bnn/hmc.py"
    sampler = emcee.EnsembleSampler(2, 1, lambda x: -x[:, 0], moves=StepRight(), vectorize=True)
    try:
        state = sampler.run_mcmc([[0.0], [5.0]], 1, tune=True)
    except (AssertionError, AttributeError, TypeError, ValueError) as error:
        pytest.fail(f"{advice}\n{error!r}")
    assert (state.coords.tolist(), state.log_prob.tolist(), calls) == ([[1], [5]], [-1, -5], [[True, False]]), advice


def test_myst_nb_keeps_one_list_of_renderers():
    from myst_nb.core import render

    advice = "myst-nb ya no dibuja con la lista de load_mime_renders: revisa book/_ext/offline.py"
    load = getattr(render, "load_mime_renders", list)
    assert isinstance(load(), list) and load() is load(), advice
    assert "load_mime_renders()" in inspect.getsource(render.NbElementRenderer), advice


def test_sphinx_can_be_told_not_to_build_its_search():
    from sphinx.builders.html import StandaloneHTMLBuilder

    assert "if self.search:" in inspect.getsource(StandaloneHTMLBuilder), (
        "builder.search ya no apaga la búsqueda de Sphinx: revisa book/_ext/section_search.py"
    )


def test_the_script_of_thebe_can_be_recognized():
    assert "const THEBE_JS_URL" in text_of(["sphinx_thebe"], ".py"), "Revisa adjust_scripts en book/_ext/offline.py"


def test_the_english_that_the_book_removes_is_still_written_that_way():
    source = text_of([*THEMES, "myst_nb", "sphinx.writers"], ".py", ".html")
    gone = [label for label in LABELS if not re.search(f"[\"']{label}[\"']", source)]
    assert not gone, f"El tema ya no escribe estos rótulos de book/_ext/spanish_theme.py: {gone}"
    field = namedtuple("Row", "x").x
    assert skip_tuple_fields(None, "class", "x", field, False, None), "Revisa skip_tuple_fields en spanish_theme.py"


def test_the_theme_keeps_the_names_that_the_book_styles():
    theme = text_of(THEMES, ".html", ".css", ".js", ".py")
    used = set(re.findall(r"\b(?:pst|bd|sbt)-[\w-]+", own_text("book/_static/*.css", "book/_static/*.js")))
    gone = sorted(used - set(re.findall(r"\b(?:pst|bd|sbt)-[\w-]+", theme)))
    assert used and not gone, f"El tema ya no tiene estas clases o variables de book/_static: {gone}"


def test_the_theme_keeps_the_blocks_that_the_book_replaces():
    block = r"\{%-? block (\w+)"
    theirs = set(re.findall(block, text_of([*THEMES, "sphinx"], ".html")))
    gone = sorted(set(re.findall(block, own_text("book/_templates/*.html"))) - theirs)
    assert not gone, f"El tema ya no tiene estos bloques de book/_templates: {gone}"
