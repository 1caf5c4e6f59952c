"""El sitio enlaza con el material que existe, y solo con ese."""

import re
import shutil
from pathlib import Path

from material_links import MATERIAL, SITE, offer_material

ROOT = Path(__file__).parents[2]
TITLE = '<h1>Título<a class="headerlink" href="#">#</a></h1>'
PAGES = {
    "book/portada.html": f'{TITLE}\n<div class="cubierta docutils container">\n<p>Subtítulo</p>\n</div>',
    "notebooks/01_uno.html": f'{TITLE}<p class="descarga"><a href="#">Descargar</a></p>',
    "notebooks/02_dos.html": f'{TITLE}<p class="descarga"><a href="#">Descargar</a></p>',
    "book/docente/capitulo_01.html": TITLE,
}


def offered(site):
    """Los archivos que enlaza cada página, que deben existir."""
    found = []
    for page in sorted(site.rglob("*.html")):
        for address in re.findall(r'<a class="material" href="(.*?)"', page.read_text(encoding="utf-8")):
            assert (page.parent / address).is_file()
            found.append((page.stem, Path(address).name))
    return found


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_links_come_and_go_with_the_files(tmp_path):
    write(tmp_path / MATERIAL, dict.fromkeys(["libro.pdf", "diapositivas/01_uno.pdf", "examenes/final.pdf"], "PDF"))
    offer_material(tmp_path)
    assert not (site := tmp_path / SITE).exists()

    write(site, PAGES)
    for _ in range(2):
        offer_material(tmp_path)
        assert offered(site) == [("capitulo_01", "01_uno.pdf"), ("portada", "libro.pdf"), ("01_uno", "01_uno.pdf")]
    assert not list(site.rglob("final.pdf"))
    assert (site / "book/portada.html").read_text(encoding="utf-8").startswith(PAGES["book/portada.html"])

    shutil.rmtree(tmp_path / MATERIAL)
    offer_material(tmp_path)
    assert not offered(site) and not list(site.rglob("*.pdf"))


def test_the_built_site_offers_the_book_and_every_deck(unavailable):
    if not (ROOT / SITE / "index.html").exists() or not (ROOT / MATERIAL / "libro.pdf").exists():
        unavailable("ejecuta antes python run.py libro y python run.py material")
    links, decks = offered(ROOT / SITE), list((ROOT / MATERIAL).glob("diapositivas/*.pdf"))
    assert ("portada", "libro.pdf") in links and decks
    assert {("material", deck.name) for deck in decks} <= set(links)
    assert all({(deck.stem, deck.name), (f"capitulo_{deck.name[:2]}", deck.name)} <= set(links) for deck in decks)
