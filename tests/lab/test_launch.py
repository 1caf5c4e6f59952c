"""La orden ``rbm-laboratorio``."""

import socket
import sys

import pytest
from streamlit import net_util
from streamlit.web import cli

from rbmlab import launch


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
