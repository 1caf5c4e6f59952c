"""Copia al sitio el libro en PDF y las diapositivas que existan, y los enlaza.

Retoca páginas ya escritas, para que dé igual construir antes el sitio o el material.
"""

import posixpath
import re
import shutil
from collections import defaultdict
from pathlib import Path

from sphinx.application import Sphinx

MATERIAL, SITE = Path("_build", "material"), Path("_build", "html")
CATALOGUE = "book/docente/material"
LINK = re.compile(r'<a class="material".*?</a>')
BUTTONS = re.compile(r'(<p class="descarga">.*?)(</p>)', re.S)
TITLE = re.compile(r'</a></h1>(\s*<div class="cubierta.*?</div>)?', re.S)


def offer_material(root: Path) -> None:
    site = root / SITE
    if not site.exists():
        return
    shutil.rmtree(site / "material", ignore_errors=True)
    offers: dict[str, dict[str, str]] = defaultdict(dict)  # de una página a los archivos que ofrece y a sus rótulos
    # Solo se publica lo que se nombra aquí: en la misma carpeta puede haber exámenes.
    for path in [*(root / MATERIAL).glob("libro.pdf"), *sorted((root / MATERIAL).glob("diapositivas/*.pdf"))]:
        address = f"material/{path.relative_to(root / MATERIAL).as_posix()}"
        (site / address).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, site / address)
        if path.name == "libro.pdf":
            offers["book/portada"][address] = offers[CATALOGUE][address] = "El libro en PDF"
        else:
            offers[CATALOGUE][address] = f"Diapositivas {int(path.name[:2])}"
            for page in (f"notebooks/{path.stem}", f"book/docente/capitulo_{path.name[:2]}"):
                offers[page][address] = "Diapositivas en PDF"
    for path in [*site.glob("notebooks/*.html"), *site.glob("book/*.html"), *site.glob("book/docente/*.html")]:
        page = path.relative_to(site).with_suffix("").as_posix()
        html = LINK.sub("", path.read_text(encoding="utf-8"))
        for address, label in offers[page].items():
            if not BUTTONS.search(html):
                html = TITLE.sub(r'\g<0><p class="descarga"></p>', html, count=1)
            link = f'<a class="material" href="{posixpath.relpath(address, posixpath.dirname(page))}">{label}</a>'
            html = BUTTONS.sub(rf"\1{link}\2", html, count=1)
        path.write_text(html, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", lambda app, error: offer_material(app.srcdir))
    return {"parallel_read_safe": True}
