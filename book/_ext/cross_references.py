"""Enlaza los números de ecuaciones, figuras, recuadros y ejercicios, y las citas. Avisa si no llevan a nada."""

import re
from collections.abc import Iterator
from itertools import groupby

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

Targets = dict[str, tuple[str, str]]  # de «figura 5.1» o «Hinton (2002)» a su página y su ancla

BIBLIOGRAPHY = "book/bibliografia"
NUMBER = r"(?:[1-9]\d?|[A-Z])\.\d+\b"
KINDS = "(?i:figura|resultado|algoritmo|ejercicio|pregunta)"
LABEL = re.compile(rf"({KINDS}) ({NUMBER})(?:\.|$)")
TAG = re.compile(rf"\\tag\{{({NUMBER})\}}")
YEAR = r"\((?:18|19|20)\d\d[a-z]?\)"
AND = r"(?:,|\s[yao])\s(?:(?:la|el)\s)?"
MENTION = re.compile(
    rf"\((?P<equation>{NUMBER})\)"
    rf"|\b(?P<kind>{KINDS})(?:(?i:s)\s(?P<many>{NUMBER}(?:{AND}{NUMBER})*)|\s(?P<one>{NUMBER}))"
    rf"|(?P<citation>\b(?:[A-ZÁÉÍÓÚ][\w-]+|al\.)\s{YEAR})"
)
NOT_PROSE = (nodes.FixedTextElement, nodes.literal, nodes.math, nodes.reference, nodes.title, nodes.raw)
logger = logging.getLogger(__name__)


def labelled(doctree: nodes.document, page: str) -> Iterator[tuple[str, nodes.Element, nodes.Element]]:
    """Lo que se puede citar: su nombre, su elemento y el rótulo que lo nombra."""
    for formula in doctree.findall(nodes.math_block):
        if tag := TAG.search(formula.astext()):
            yield f"ecuación {tag[1]}", formula, formula
    for title in doctree.findall(nodes.title):
        if label := LABEL.match(title.astext()):
            yield f"{label[1].lower()} {label[2]}", title.parent, title
    for bold in doctree.findall(nodes.strong):
        if bold.parent.astext().startswith(text := bold.astext()):
            if label := LABEL.match(text):
                yield f"{label[1].lower()} {label[2]}", bold.parent.parent, bold
            elif page == BIBLIOGRAPHY:
                yield text.removesuffix("."), bold.parent.parent, bold


def add_anchors(app: Sphinx, doctree: nodes.document) -> None:
    for name, element, label in labelled(doctree, app.env.docname):
        label["rótulo"] = name
        if nodes.make_id(name) not in element["ids"]:
            element["ids"].append(nodes.make_id(name))


def collect_targets(app: Sphinx, env: BuildEnvironment) -> None:
    targets: Targets = {}
    for page in sorted(env.found_docs):
        for name, element, _ in labelled(env.get_doctree(page), page):
            if name in targets:
                logger.warning("«%s» ya existe en %s", name, targets[name][0], location=element)
            targets[name] = page, nodes.make_id(name)
    vars(env)["book_targets"] = targets


def mentions(text: str, targets: Targets) -> Iterator[tuple[int, int, str]]:
    """Dónde empieza y acaba cada mención, y el nombre de su destino."""
    for found in MENTION.finditer(text):
        if found["equation"]:
            yield *found.span(), f"ecuación {found['equation']}"
        elif found["one"]:
            yield *found.span(), f"{found['kind'].lower()} {found['one']}"
        elif found["many"]:
            for number in re.compile(NUMBER).finditer(text, *found.span("many")):
                yield *number.span(), f"{found['kind'].lower()} {number[0]}"
        else:  # el patrón solo ve al último autor
            before = text[: found.end()].replace("\n", " ")
            work = max((name for name in targets if before.endswith(name)), key=len, default=found[0])
            yield found.end() - len(work), found.end(), work


def is_prose(node: nodes.Node) -> bool:
    """Si el nodo está fuera de todo código, fórmula, título, enlace o rótulo."""
    parent = node.parent
    return parent is None or (not isinstance(parent, NOT_PROSE) and "rótulo" not in parent and is_prose(parent))


def link(app: Sphinx, page: str, target: tuple[str, str], content: nodes.Node) -> nodes.reference:
    reference = make_refnode(app.builder, page, *target, content)
    reference["classes"].append("mencion")
    return reference


def add_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    targets: Targets = vars(app.env)["book_targets"]

    def linked(text: str, location: nodes.Element) -> Iterator[nodes.Node]:
        done = 0
        for start, end, name in mentions(text, targets):
            if name not in targets:
                logger.warning("«%s» no lleva a ninguna parte", name, location=location)
                continue
            yield nodes.Text(text[done:start])
            yield link(app, page, targets[name], nodes.Text(text[start:end]))
            done = end
        yield nodes.Text(text[done:])

    for element in list(doctree.findall(nodes.TextElement)):
        if element.children and is_prose(element[0]):
            children: list[nodes.Node] = []
            # Un salto de línea parte el texto en varios nodos, quizá en medio de una mención.
            for is_text, run in groupby(element.children, key=lambda child: isinstance(child, nodes.Text)):
                parts = list(run)
                children += linked("".join(map(str, parts)), element) if is_text else parts
            element[:] = children


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", add_anchors)
    app.connect("env-updated", collect_targets)
    app.connect("doctree-resolved", add_links)
    return {"parallel_read_safe": True}
