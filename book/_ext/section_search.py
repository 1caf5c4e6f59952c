"""Sustituye la búsqueda de Sphinx, que solo llega a la página. Aquí se escribe el índice; busqueda.js lo consulta."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cross_references import BIBLIOGRAPHY, labelled
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GLOSSARY = "book/apendices/glosario"
# Quien busca un término quiere antes la lección que los ejercicios o las notas de clase que lo mencionan.
WEIGHTS = {"notebooks/practicas/": 0.6, "book/docente/capitulo": 0.5, "book/notacion": 0.5, GLOSSARY: 0.5}
WEIGHTS |= {"book/manual/referencia": 0.7, BIBLIOGRAPHY: 0.15}
SUMMARIES = {"Para leer más", "Lo esencial", "Compruébalo"}
ENTRIES = (nodes.section, addnodes.desc)


def plain(node: nodes.Node) -> str:
    """El texto, con las fórmulas en el LaTeX que MathJax dibuja."""
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    if isinstance(node, nodes.raw):
        return " "
    return str(node) if isinstance(node, nodes.Text) else "".join(map(plain, node.children))


def passages(element: nodes.Element) -> Iterator[nodes.Element]:
    """Los párrafos, pies y filas de un apartado, sin los de sus subapartados, y el HTML que hay entre ellos."""
    for child in element.children:
        if isinstance(child, nodes.paragraph | nodes.caption | nodes.row | nodes.raw):
            yield child
        elif isinstance(child, nodes.Element) and not isinstance(child, ENTRIES):
            yield from passages(child)


def entry(anchor: str, title: str, blocks: list[nodes.Element]) -> dict[str, Any]:
    """Lo plegado, como una pista o una solución, se encuentra pero no se cita."""
    shown: list[str] = []
    folded: list[str] = []
    depth = 0
    for block in blocks:
        if isinstance(block, nodes.raw):
            depth += block.astext().count("<details") - block.astext().count("</details")
        else:
            text = " · ".join(map(plain, block)) if isinstance(block, nodes.row) else plain(block)
            (folded if depth else shown).append(" ".join(text.split()))
    return {
        "anchor": anchor,
        "title": title,
        "texts": shown,
        "folded": folded,
        "defined": [plain(bold) for block in blocks for bold in block.findall(nodes.strong)],
    }


def entries(doctree: nodes.document, page: str) -> Iterator[dict[str, Any]]:
    if page == BIBLIOGRAPHY:
        for work in doctree.findall(nodes.list_item):
            yield entry(work["ids"][0], plain(work.next_node(nodes.strong)), list(passages(work)))
        return
    for section in doctree.findall(nodes.section):
        yield entry(section["ids"][0], plain(section[0]), list(passages(section)))
    for signature in doctree.findall(addnodes.desc_signature):
        if signature["ids"]:
            yield entry(signature["ids"][0], signature["fullname"], list(passages(signature.parent)))


def labels(doctree: nodes.document, page: str) -> Iterator[dict[str, Any]]:
    """Lo que se pide por su nombre exacto: un capítulo, una ecuación, una figura, un recuadro o una obra."""
    top = doctree.next_node(nodes.section)
    if number := re.match(r"(\d+)\. ", plain(top[0])):
        yield entry(top["ids"][0], f"Capítulo {number[1]}", list(passages(top)))
    for name, element, _ in labelled(doctree, page):
        if not isinstance(element, nodes.section):
            yield entry(nodes.make_id(name), name[0].upper() + name[1:], list(passages(element)))


def glossary(app: Sphinx) -> Iterator[dict[str, list[str]]]:
    """Cada término, con sus nombres en los dos idiomas y las páginas que lo explican."""
    if GLOSSARY not in app.env.found_docs:
        return
    for row in app.env.get_doctree(GLOSSARY).next_node(nodes.tbody).children:
        names = [plain(name) for name in row[0].findall(lambda node: isinstance(node, nodes.strong | nodes.emphasis))]
        names += [plain(formula) for formula in row[0].findall(nodes.math)]
        names += re.findall(r"\(([A-Z]+)\)", " ".join(names))  # las siglas; otro paréntesis es una aclaración
        names = [part for name in names for part in re.sub(r" \(.*\)", "", name).split(", ")]
        yield {
            "names": [*names, *(name.replace("-", "") for name in names if "-" in name)],
            "pages": [link["reftarget"] for link in row[-1].findall(addnodes.pending_xref)],
        }


def write_index(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    sections, named = [], []
    for page in sorted(app.env.found_docs):
        weight = next((weight for start, weight in WEIGHTS.items() if page.startswith(start)), 1)
        place = {"page": page, "pageTitle": plain(app.env.titles[page])}
        doctree = app.env.get_doctree(page)
        named += [{**place, **found, "texts": found["texts"][:1], "folded": []} for found in labels(doctree, page)]
        for found in entries(doctree, page):
            sections.append({**place, **found, "weight": weight / 2 if found["title"] in SUMMARIES else weight})
    index = json.dumps({"sections": sections, "labels": named, "glossary": list(glossary(app))}, ensure_ascii=False)
    # Es un guion, y no un JSON, porque desde el disco el navegador no permite fetch.
    Path(app.outdir, "indice.js").write_text(f"const INDEX = {index};", encoding="utf-8")
    yield "search", {}, "busqueda.html"


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if page == "search":
        for script in ("../indice.js", "busqueda.js", app.config.mathjax_path):
            app.add_js_file(script, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-collect-pages", write_index)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}
