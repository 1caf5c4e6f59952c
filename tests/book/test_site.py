"""El libro construido, abierto en Chromium y sin red. Necesita antes ``python run.py libro``."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
import yaml
from conventions import tagged

ROOT = Path(__file__).parents[2]
INSPECT = r"""() => {
  const article = document.querySelector("article");
  const all = selector => [...article.querySelectorAll(selector)];
  const prose = article.cloneNode(true);
  prose.querySelectorAll("pre, code, script, mjx-container, svg").forEach(node => node.remove());
  return Object.entries({
    "fórmulas rotas": all("mjx-merror, [data-mjx-error], mjx-mtext[style*=red]"),
    "fórmulas sin dibujar": all(".math").filter(node => !node.querySelector("mjx-container")),
    "LaTeX suelto": prose.textContent.match(/\$\$|\\[a-z]{3,}/g) || [],
    "rótulos en inglés": document.body.innerHTML.match(/="(Link to|Toggle) [^"]*"|Alias for/g) || [],
    "avisos en las salidas": all(".output.stderr, .output.traceback"),
    "imágenes sin descripción": all("img").filter(image => !image.alt || /\.(png|svg)$/.test(image.alt)),
    "figuras de Plotly vacías": all(".figura-plotly").filter(box => !box.querySelector(".main-svg .trace, .hm")),
    "figuras de Plotly de más de 1 MB": all(".figura-plotly script").filter(data => data.textContent.length > 1e6),
  }).filter(([, found]) => found.length).map(([what, found]) => `${found.length} ${what}`);
}"""

# Con todo desplegado: lo que se sale de su caja, y las fórmulas y tablas que solo caben con una letra ilegible.
CUT_OFF = """() => {
  document.querySelectorAll("details").forEach(details => details.open = true);
  shrinkToFit();
  const boxes = "html, article div.math, article .output.text_html, .pst-scrollable-table-container, .cell_output pre";
  const inline = [...document.querySelectorAll("article span.math")]
    .filter(box => box.querySelector("mjx-math").offsetWidth > box.offsetWidth + 1);
  return [...document.querySelectorAll(boxes)]
    .filter(box => box.scrollWidth > box.clientWidth + 1
      || parseFloat(getComputedStyle(box.querySelector("td") ?? box).fontSize) < 9)
    .concat(inline).map(box => box.textContent.slice(0, 80));
}"""
OFF_THE_PAPER = """() => {
  document.querySelectorAll("details").forEach(details => details.open = true);
  const collide = box => {
    const [body, number] = ["mjx-mtable mjx-itable", "mjx-labels mjx-mtd"].map(part => box.querySelector(part));
    return number && body.getBoundingClientRect().right > number.getBoundingClientRect().left;
  };
  return [...document.querySelectorAll("article :is(img, pre, table, div.math, mjx-labels mjx-mtd, .main-svg)")]
    .filter(box => box.getBoundingClientRect().right > innerWidth + 1
      || box.matches("pre, div.math") && box.scrollWidth > box.clientWidth + 1 || collide(box))
    .map(box => box.outerHTML.slice(0, 60) + box.textContent.slice(0, 80));
}"""
PHONE, A4_COLUMN = 390, 612


def listed(entry):
    """Las páginas del índice."""
    if isinstance(entry, list):
        return [name for item in entry for name in listed(item)]
    if isinstance(entry, dict):
        return [entry[key] for key in ("root", "file") if key in entry] + listed(list(entry.values()))
    return []


PAGES = listed(yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8")))
NOTEBOOKS = [name for name in PAGES if (ROOT / f"{name}.ipynb").exists()]


def local_path(url):
    return Path(url2pathname(urlsplit(url).path))


@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_page_works_offline(visit, name):
    page, faults = visit(name)
    if name in PAGES:
        faults += page.evaluate(INSPECT)
    for url in set(page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")):
        if url.startswith("file:"):
            target, anchor = local_path(url), unquote(urlsplit(url).fragment)
            if not target.is_file() or (anchor and f'id="{anchor}"' not in target.read_text(encoding="utf-8")):
                faults.append(f"enlace roto: {url}")
    assert not faults


@pytest.mark.parametrize("name", PAGES)
def test_page_fits_a_phone(visit, name):
    page, faults = visit(name, width=PHONE)
    assert not faults + page.evaluate(INSPECT) + page.evaluate(CUT_OFF)


def test_tapping_a_figure_enlarges_it_on_a_phone(visit):
    page, _ = visit("notebooks/05_divergencia_contrastiva", width=PHONE)
    image = page.locator("article figure img").first
    before = image.bounding_box()["width"]
    image.click()
    assert 0.95 * PHONE < before <= PHONE and image.bounding_box()["width"] == pytest.approx(2 * before, abs=1)


def test_choosing_a_section_closes_the_contents_on_a_phone(visit):
    page, _ = visit("notebooks/05_divergencia_contrastiva", width=PHONE)
    page.click(".secondary-toggle")
    page.click("dialog[open] a[href='#cadenas-que-no-vuelven-a-empezar']")
    page.wait_for_function("""() => !document.querySelector("dialog[open]")
      && Math.abs(document.getElementById("cadenas-que-no-vuelven-a-empezar").getBoundingClientRect().top) < 150""")


@pytest.mark.parametrize("name", [name for name in PAGES if "practicas/" in name])
def test_sheet_folds_its_solutions_and_shows_no_check_as_passed(visit, name):
    page, _ = visit(name)
    assert page.locator("article details").count() > 10 and page.locator("article details[open]").count() == 0
    assert page.locator(".tag_comprobacion").count() and not page.locator(".tag_comprobacion .cell_output").count()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_download_saves_a_notebook_that_stands_alone(site, visit, name):
    page, _ = visit(name)
    with page.expect_download() as saved:
        page.click(".descarga a[download]")
    assert saved.value.suggested_filename.endswith(f"{Path(name).name}.ipynb")
    text = saved.value.path().read_text(encoding="utf-8")
    assert text == (site / "_downloads" / saved.value.suggested_filename).read_text(encoding="utf-8")
    assert not re.search(r"\]\((?!https?:)\S+\.(ipynb|md)|guardia|guard\(|<summary>Solución|\"cambia\"", text)
    assert "solución en código" not in text
    assert not re.search(r"guard\(|<!-- guardia", page.content())

    def code(notebook):
        return [cell.source for cell in notebook.cells if cell.cell_type == "code" and not tagged(cell, "guardia")]

    check, *kept = code(nbformat.reads(text, 4))
    assert "rbmlib_is_current" in check
    assert kept == code(nbformat.read(ROOT / f"{name}.ipynb", 4))


@pytest.mark.parametrize("name", PAGES)
def test_page_prints_whole_and_dark_on_white(visit, name):
    page, _ = visit(name)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_COLUMN, "height": 1000})
    page.wait_for_function("getComputedStyle(document.querySelector('article p')).color.match(/\\d+/)[0] < 100")
    assert not page.evaluate(OFF_THE_PAPER)
    page.emulate_media(media="screen")
    page.wait_for_function("document.documentElement.dataset.theme === 'dark'")


@pytest.mark.parametrize("width", [1280, PHONE])
@pytest.mark.parametrize("number", ["01", "02", "09", "10", "15"])
def test_moving_the_slider_redraws_the_figure(visit, number, width):
    page, faults = visit(next(name for name in PAGES if name.startswith(f"notebooks/{number}")), width=width)
    figure = page.locator(".figura-plotly:has(.slider-group)").first
    drawing = "box => [...box.querySelectorAll('.cartesianlayer .trace')].map(trace => trace.innerHTML).join()"
    before, rail = figure.evaluate(drawing), figure.locator(".slider-rail-touch-rect").first
    rail.click(position={"x": rail.bounding_box()["width"] - 15, "y": 10})
    page.wait_for_function(f"([box, before]) => ({drawing})(box) !== before", arg=[figure.element_handle(), before])
    assert not faults


def test_a_plotly_figure_follows_the_width_of_its_column(visit):
    page, _ = visit("notebooks/01_energia_y_probabilidad")
    fits = """() => {
      const width = selector => document.querySelector(selector).getBoundingClientRect().width;
      return Math.abs(width(".figura-plotly") - width(".figura-plotly .main-svg")) < 2;
    }"""
    for width in (PHONE, 1600, 900):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(fits, timeout=10_000)
    page.add_style_tag(content="article { max-width: 600px }")  # como al abrir el índice: la ventana no cambia
    page.wait_for_function(fits, timeout=10_000)


def test_a_swipe_over_a_plotly_figure_scrolls_the_page(site, browser):
    page = browser.new_page(has_touch=True, viewport={"width": PHONE, "height": 800})
    page.goto((site / "notebooks/01_energia_y_probabilidad.html").as_uri())
    page.evaluate("async () => { await MathJax.startup.promise; await figurasListas }")
    area = page.locator(".figura-plotly .nsewdrag").first
    area.evaluate("area => area.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, before = area.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, rise in [("touchStart", 0), *(("touchMove", rise) for rise in range(20, 160, 20))]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("before => scrollY > before + 50", arg=before, timeout=10_000)
    page.close()


def test_a_link_in_an_option_leaves_the_tap_to_the_option(site, visit):
    linked = re.compile(r"<summary>(?:(?!</summary>).)*mencion", re.S)
    page, _ = visit(next(name for name in NOTEBOOKS if linked.search((site / f"{name}.html").read_text("utf-8"))))
    option = page.locator(".pregunta details:has(summary a)").first
    option.evaluate("option => option.scrollIntoView({block: 'center', behavior: 'instant'})")
    box = option.locator("summary a").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert option.evaluate("option => option.open") and "#" not in page.url


def test_graded_assignments_stay_out_of_the_book(site):
    assert not list(site.rglob("*tareas/*"))
    for path in site.rglob("*.ipynb"):
        assert "nbgrader" not in path.read_text(encoding="utf-8"), path
