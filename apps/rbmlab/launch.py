"""La orden ``rbm-laboratorio``."""

import argparse
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from rbmlab import require_streamlit

HOST = "127.0.0.1"
PORTS = range(8501, 8521)
OPTIONS = {
    "server.address": HOST,
    "server.headless": "true",  # si no, Streamlit pide un correo la primera vez
    "server.enableCORS": "true",
    "server.enableXsrfProtection": "true",
    "server.fileWatcherType": "none",
    "server.baseUrlPath": "",
    "server.disconnectedSessionTTL": "3600",  # para que un portátil suspendido no pierda el modelo
    "browser.gatherUsageStats": "false",
    "global.developmentMode": "false",
    "logger.hideWelcomeMessage": "true",
    "runner.magicEnabled": "false",
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "theme.base": "light",
    "theme.primaryColor": "#0072B2",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Sirve el laboratorio, solo para este equipo, hasta que se pulse Ctrl+C."""
    parser = argparse.ArgumentParser("rbm-laboratorio", description="Abre el laboratorio.", add_help=False)
    group = parser.add_argument_group("opciones")
    group.add_argument("-h", "--help", action="help", help="muestra esta ayuda")
    group.add_argument("--puerto", type=int, help=f"si se omite, el primero libre desde {PORTS[0]}")
    group.add_argument("--sin-navegador", action="store_true", help="no abre el navegador")
    chosen = parser.parse_args(arguments)
    try:
        require_streamlit()
    except ModuleNotFoundError as error:
        sys.exit(str(error))
    port = next(filter(_is_free, PORTS if chosen.puerto is None else [chosen.puerto]), None)
    if port is None:
        sys.exit("El puerto está ocupado o no es válido. Elige otro con --puerto, entre 1024 y 65535.")
    print(f"El laboratorio estará en http://{HOST}:{port} en unos segundos. Ciérralo con Ctrl+C.", flush=True)
    if not chosen.sin_navegador:
        threading.Thread(target=_open_when_ready, args=[port], daemon=True).start()
    _serve(port)


def _serve(port: int) -> None:
    from streamlit import net_util
    from streamlit.web import cli

    # Cuando otra web intenta conectarse, Streamlit pregunta a un servicio externo la IP del equipo.
    vars(net_util).update(get_external_ip=lambda: HOST, get_internal_ip=lambda: HOST)
    flags = [f"--{name}={value}" for name, value in {**OPTIONS, "server.port": port}.items()]
    flags += [f"--server.allowedHosts={name}" for name in (HOST, "localhost")]  # y no otro dominio que apunte aquí
    cli.main(["run", str(Path(__file__).with_name("app.py")), *flags], prog_name="streamlit")


def _is_free(port: int) -> bool:
    try:
        with socket.create_server((HOST, port)):
            return port > 0
    except (OSError, OverflowError):
        return False


def _open_when_ready(port: int) -> None:
    while True:
        time.sleep(0.3)
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
    webbrowser.open(f"http://{HOST}:{port}")
