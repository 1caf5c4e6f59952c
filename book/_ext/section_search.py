"""Sustituye la búsqueda de Sphinx, que solo llega a la página. Aquí se escribe el índice; busqueda.js lo consulta."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cross_references import BIBLIOGRAPHY
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GLOSSARY = "book/apendices/glosario"
# Quien busca un término quiere antes la lección que los ejercicios o las notas de clase que lo mencionan.
WEIGHTS = {"notebooks/practicas/": 0.6, "book/docente/capitulo": 0.5, "book/notacion": 0.5, GLOSSARY: 0.5}
WEIGHTS |= {"book/manual/referencia": 0.7, BIBLIOGRAPHY: 0.7}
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
    """Los párrafos, pies y filas de un apartado, sin los de sus subapartados."""
    for child in element.children:
        if isinstance(child, nodes.paragraph | nodes.caption | nodes.row):
            yield child
        elif isinstance(child, nodes.Element) and not isinstance(child, ENTRIES):
            yield from passages(child)


def entry(anchor: str, title: str, blocks: list[nodes.Element]) -> dict[str, Any]:
    texts = [" · ".join(map(plain, block)) if isinstance(block, nodes.row) else plain(block) for block in blocks]
    return {
        "anchor": anchor,
        "title": title,
        "texts": [" ".join(text.split()) for text in texts],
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
    sections = []
    for page in sorted(app.env.found_docs):
        weight = next((weight for start, weight in WEIGHTS.items() if page.startswith(start)), 1)
        place = {"page": page, "pageTitle": plain(app.env.titles[page])}
        for found in entries(app.env.get_doctree(page), page):
            sections.append({**place, **found, "weight": weight / 2 if found["title"] in SUMMARIES else weight})
    index = json.dumps({"sections": sections, "glossary": list(glossary(app))}, ensure_ascii=False)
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
