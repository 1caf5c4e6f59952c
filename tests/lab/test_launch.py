"""La orden ``rbm-laboratorio``, y un recorrido completo en un navegador."""

import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from playwright.sync_api import expect
from streamlit import net_util
from streamlit.web import cli

from rbmlib import RestrictedBoltzmannMachine, read_table
from rbmlib.lab import launch


def test_without_the_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "streamlit", None)
    with pytest.raises(SystemExit, match=r"pip install.*\[laboratorio\]"):
        launch.main([])


def test_the_server_is_local_and_asks_nobody_for_its_address(monkeypatch):
    flags = []
    monkeypatch.setattr(cli, "main", lambda arguments, **_: flags.extend(arguments))
    monkeypatch.setattr(net_util, "get_external_ip", lambda: "consultó fuera")
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "consultó fuera")
    launch.main(["--sin-navegador"])
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=false"} <= set(flags)
    assert [flag.split("=")[1] for flag in flags if "allowedHosts" in flag] == ["127.0.0.1", "localhost"]
    assert net_util.get_external_ip() == net_util.get_internal_ip() == "127.0.0.1"


def test_a_busy_port_gets_a_sentence():
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(SystemExit, match="ocupado"):
        launch.main(["--puerto", str(busy.getsockname()[1])])


@pytest.fixture
def address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-c",
        "from rbmlib.lab.launch import main; main()",
        f"--puerto={port}",
        "--sin-navegador",
    ]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


def test_upload_train_download_and_open_again(browser, address, portfolio, windows_file, tmp_path):
    requests = []

    def open_rbm_page():
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"http://{address}")
        page.get_by_text("Un archivo mío").click()
        choose_file(page, {"name": "**a**<i>.csv", "mimeType": "text/csv", "buffer": windows_file})
        page.get_by_text("**a**<i>.csv: 80 filas y 7 columnas").wait_for()
        page.get_by_text("«fecha» queda fuera").wait_for()
        settle(page)
        page.get_by_test_id("stSidebar").get_by_text("RBM", exact=True).click()
        page.get_by_role("button", name="Entrenar", exact=True).wait_for()
        settle(page)
        expect(page.get_by_text("Resultados")).to_have_count(0)
        return page

    def settle(page):
        page.locator("[data-test-script-state=notRunning]").wait_for()

    def choose_file(page, file):
        with page.expect_file_chooser() as chooser:
            page.get_by_test_id("stFileUploaderDropzone").locator("button").click()
        chooser.value.set_files(file)

    def download(page, label):
        with page.expect_download() as pending:
            page.get_by_role("button", name=label).click()
        pending.value.save_as(path := tmp_path / pending.value.suggested_filename)
        return path

    def features(page):
        page.get_by_role("tab", name="Características").click()
        return read_table(download(page, "Descargar la tabla"))

    first = open_rbm_page()
    first.get_by_role("button", name="Entrenar", exact=True).click()
    first.locator(".annotation-text", has_text="<b>nota</b> $x$").wait_for()
    enriched, model = features(first), download(first, "Guardar el modelo")
    assert_frame_equal(enriched[portfolio.columns], portfolio)
    assert np.allclose(enriched.filter(like="RBM_H"), RestrictedBoltzmannMachine.load_model(model).transform(portfolio))

    second = open_rbm_page()
    second.get_by_role("tab", name="Abrir un modelo").click()
    choose_file(second, model)
    assert_frame_equal(features(second), enriched)
    second.get_by_role("tab", name="Filas sintéticas").click()
    second.get_by_role("button", name="Generar").click()
    synthetic = read_table(download(second, "Descargar las filas"))
    assert len(synthetic) == 500 and set(synthetic["<b>nota</b> $x$"]) == {"=1+1", "<i>$a^$</i>"}
    assert all(address in url for url in requests)


def test_controls_keep_their_values_across_pages(browser, address):
    def go(name, landmark):
        page.locator("[data-test-script-state=notRunning]").wait_for()
        page.get_by_test_id("stSidebar").get_by_text(name, exact=True).click()
        page.get_by_text(landmark).first.wait_for()

    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.goto(f"http://{address}")
    page.get_by_text("Hipotecas simuladas").click()
    page.get_by_text("Hipotecas simuladas: 3000 filas").wait_for()
    go("RBM", "Pasos de Gibbs")
    epochs = page.get_by_role("spinbutton", name="Épocas")
    epochs.fill("7")
    epochs.press("Enter")
    go("Datos", "Hipotecas simuladas: 3000 filas")
    expect(page.get_by_role("radio", name="Hipotecas simuladas")).to_be_checked()
    go("RBM", "Pasos de Gibbs")
    expect(epochs).to_have_value("7")
    expect(page.get_by_role("spinbutton", name="Unidades ocultas")).to_have_value("50")
