"""Enlaza con la referencia los nombres de rbmlib que el texto escribe como código. Avisa de los que no existen."""

import ast
import difflib
import re
from contextlib import suppress
from typing import NamedTuple

from cross_references import is_prose, link
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

NAME = re.compile(r"([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(\(.*\))?", re.S)
logger = logging.getLogger(__name__)


class Scope(NamedTuple):
    """Lo que el código de una página dice sobre sus nombres."""

    imported: dict[str, str]  # el nombre completo de lo que importa, de rbmlib o de otra parte
    own: set[str]  # sus funciones, variables y argumentos
    words: set[str]
    attributes: set[str]  # lo que su código escribe tras un punto


def page_scope(doctree: nodes.document) -> Scope:
    scope = Scope({}, set(), set(re.findall(r"\w+", doctree.astext())), set())
    for block in doctree.findall(nodes.literal_block):
        with suppress(SyntaxError):  # salidas y órdenes de la terminal
            for node in ast.walk(ast.parse(block.astext())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    source = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    scope.imported.update({alias.asname or alias.name: source + alias.name for alias in node.names})
                elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                    scope.own.add(node.name)
                elif isinstance(node, ast.Attribute):
                    scope.attributes.add(node.attr)
                elif isinstance(node, ast.arg):
                    scope.own.add(node.arg)
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    scope.own.add(node.id)
    return scope


def resolve(name: str, scope: Scope, documented: dict[str, str]) -> str | None:
    """El objeto de la referencia al que alude ``name``, o ``None`` si es otra cosa o hay varios posibles.

    ``documented`` da la clase de cada objeto. Lanza ``LookupError`` si el nombre es de rbmlib y no está.
    """
    head, dot, rest = name.partition(".")
    full = scope.imported.get(head, head) + dot + rest
    if name == "rbmlib" or (head in scope.imported and not full.startswith("rbmlib")):
        return None
    if full in documented:
        return full

    def ending_in(tail: str) -> list[str]:
        return [known for known in documented if known.endswith(f".{tail}")]

    last = name.rpartition(".")[2]
    if full.startswith("rbmlib.") or (dot and head[0].isupper() and ending_in(head)):
        # Puede estar documentado con otra ruta: rbmlib.datasets.load_credit, en rbmlib.datasets.credit.
        found = ending_in(last)
        if not found and not any(known.startswith(f"{full}.") for known in documented):
            raise LookupError(name)
    elif dot:
        found = ending_in(name) or [known for known in ending_in(last) if documented[known] in ("method", "property")]
    else:
        found = [] if name in scope.own else ending_in(name)
        classes = [known.rpartition(".")[2] for known, kind in documented.items() if kind in ("class", "exception")]
        if not found and name not in scope.own and difflib.get_close_matches(name, classes, cutoff=0.92):
            raise LookupError(name)
    ordinary = last.isalpha() and last.islower() and not full.startswith("rbmlib.")  # como sample o energy
    if ordinary and not dot and last not in scope.attributes:  # el código de la página no la usa: puede ser otra cosa
        return None
    if len(found) > 1 or ordinary:  # la página debe nombrar a su dueño
        found = [known for known in found if known.split(".")[-2] in scope.words]
    return found[0] if len(found) == 1 else None


def add_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    documented, targets = {}, {}
    for full_name, _, kind, docname, anchor, priority in app.env.get_domain("py").get_objects():
        if priority >= 0:  # los demás son alias
            documented[full_name] = kind
            targets[full_name] = docname, anchor
    scope = page_scope(doctree)
    for literal in list(doctree.findall(nodes.literal)):
        if not is_prose(literal) or not (written := NAME.fullmatch(literal.astext())):
            continue
        try:
            name = resolve(written[1], scope, documented)
        except LookupError:
            logger.warning("«%s» no está en la referencia de rbmlib", written[1], location=literal)
            continue
        foreign = name and written[1].isalpha() and written[2] and documented[name] == "method"  # predict(out), de R
        if name and not foreign and targets[name][0] != page:
            literal.parent.replace(literal, link(app, page, targets[name], literal.deepcopy()))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", add_links)
    return {"parallel_read_safe": True}
