"""Los ejemplos del manual y del README se ejecutan tal como están escritos."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README", *(f"book/manual/{name}" for name in ("tablas", "red", "brnn", "ampliar", "archivos"))]
)
@pytest.mark.filterwarnings("ignore:El muestreo no convergió")  # los ejemplos lo anuncian
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
