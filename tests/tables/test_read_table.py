"""Cada forma de guardar una tabla da la misma tabla, o un error que dice dónde mirar y cómo seguir."""

import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from rbmlib import read_table
from rbmlib.datasets import TableError, cells, load_credit

NAN = np.nan


def read(text, **options):
    return read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def workbook(merge=None, **sheets):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file)
    return file.getvalue()


def random_file(rng):
    """Una tabla al azar, y sus bytes con unas costumbres también al azar."""

    def pick(*options):
        return options[rng.integers(len(options))]

    n, (decimal, group) = rng.integers(3, 25), pick((",", "."), (",", ""), (",", "\xa0"), (".", ","), (".", ""))
    words = ["Bogotá", "Peña, José", "sí; claro", 'el "Ñato"', "dos\nlíneas", "=A1", "¿cuál?"]
    table, written = {"año": rng.integers(1990, 2030, n)}, {}
    written["año"] = list(map(str, table["año"]))
    for j in range(rng.integers(1, 6)):
        name, kind = f"{pick('saldo, €', 'región', 'nº de días')} {j}", pick("texto", "entero", "real", "tasa")
        if kind == "texto":
            values = texts = [pick(*words) for _ in range(n)]
        else:
            places, form = (0 if kind == "entero" else pick(1, 2, 4)), pick("{}", "$ {}", "{} €", "US${}")
            values = (rng.normal(size=n) * 10.0 ** rng.integers(0, 8, n)).round(places)
            values[0] = 3772000 + 0.5 * bool(places)  # sin un valor así, «1.234» sería de verdad ambiguo
            texts = [f"{x:,.{places}f}".translate({ord(","): group, ord("."): decimal}) for x in values]
            texts = [("{} %" if kind == "tasa" else form).format(text) for text in texts]
            values = values / 100 if kind == "tasa" else values
        gaps = (rng.random(n) < 0.15) & (np.arange(n) > 0)
        table[name] = pd.Series(values).mask(gaps)
        written[name] = np.where(gaps, pick("", "NA", "n/d", "Sin dato", "-", "#N/A"), texts).tolist()
    pad, margin = pick("{}", " {} ", "{}\xa0"), pick([], [""])
    rows = [margin + [pad.format(x) for x in row] + margin for row in [written, *zip(*written.values(), strict=True)]]
    rows.insert(rng.integers(1, n), pick([], [""] * len(rows[0])))
    rows = pick([], [["Cartera de créditos, 2024"], []], [["Informe"] + [""] * (len(rows[0]) - 1)]) + rows
    if rng.random() < 0.15:
        return pd.DataFrame(table), workbook(datos=[[cell.replace("=A1", " =A1") for cell in row] for row in rows])
    text = io.StringIO()
    csv.writer(text, delimiter=pick(";", "\t", ","), lineterminator=pick("\n", "\r\n")).writerows(rows)
    return pd.DataFrame(table), text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))


def test_random_tables_come_back_the_same():
    for seed in range(300):
        table, data = random_file(np.random.default_rng(seed))
        assert_frame_equal(read(data), table, check_dtype=False, rtol=1e-14, atol=0, obj=f"semilla {seed}")


def test_a_path_gives_the_same_values_and_types_as_a_clean_file(tmp_path):
    table = load_credit()
    table.to_csv(tmp_path / "créditos.CSV", sep=";", decimal=",", index=False, encoding="cp1252")
    assert_frame_equal(read_table(tmp_path / "créditos.CSV"), table)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["3.772.000", "1.234"], [3772000, 1234]),
        (["0.5", "1.234"], [0.5, 1.234]),
        (["3'772.000", "$ 15"], [3772000, 15]),
        (["(1.250,5)", "$ (3)", "−2", "7,5-", "-$ 4"], [-1250.5, -3, -2, -7.5, -4]),
        (["1,2E+05", ",5"], [120000, 0.5]),
        (["12,5%", "0", "7 %"], [0.125, 0, 0.07]),
        (["08001", "28001", "28002"], ["08001", "28001", "28002"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["31.01.2024", "01.02.2024"], ["31.01.2024", "01.02.2024"]),
        (["NA", "BI", "SS"], ["NA", "BI", "SS"]),
        (["NA", "SI", "NO"], [NAN, "SI", "NO"]),
        (["+", "-"], ["+", "-"]),
        (["Bogota\u0301", " La  Paz\x00"], ["Bogotá", "La Paz"]),
    ],
)
def test_cells(written, values):
    table = read("x;y\n" + "\n".join(f"{cell};1" for cell in written))
    assert_frame_equal(table[["x"]], pd.DataFrame({"x": values}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("monto\n1,5\n2,25", {"monto": [1.5, 2.25]}),
        ("a,b\n1,5\n2,25", {"a": [1, 2], "b": [5, 25]}),
        ("a,b\n1,x;y\n2,y;z", {"a": [1, 2], "b": ["x;y", "y;z"]}),
        ("sep=;\na;b\n1,5;2\n-;-", {"a": [1.5], "b": [2]}),
        ("a;b\n1.234;0,5", {"a": [1234], "b": [0.5]}),
        ("a,b\r1.234,0.5", {"a": [1.234], "b": [0.5]}),
        (",a,b\n0,x,\n1,y,", {"(sin nombre)": [0, 1], "a": ["x", "y"], "b": [NAN, NAN]}),
        ("a;b\nTotal;1\nParcial;2\nTotal;3", {"a": ["Total", "Parcial", "Total"], "b": [1, 2, 3]}),
    ],
)
def test_layouts(text, expected):
    assert_frame_equal(read(text), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("text", "message", "outcomes"),
    [
        ("Título\n\nx;y\n7;a\n1.234;b", r"«x», «1.234» \(fila 5\) es ambiguo", [[7, 1234], [7, 1.234]]),
        ("x;y\n980.000;0.5", r"«x», «980.000» \(fila 2\)", [[980000], [980]]),
        ("x;y;z\n1.234;0.5;0,5", r"«x», «1.234» \(fila 2\)", [[1234], [1.234]]),
        ("x;y\n1;a\n2;b\nunos 3;c", r"«x» es numérica.*«unos 3» \(fila 4\)", [[1, 2, NAN], ["1", "2", "unos 3"]]),
        ("x;y\n1;a\n1'234;b", r"«1'234» \(fila 3\)", [[1, NAN], ["1", "1'234"]]),
        ("x;y\n1;a\n1e999;b", r"«1e999» \(fila 3\)", [[1, NAN], ["1", "1e999"]]),
        ("x;y\n1,5;a\n2,5;a\n3.5;b", r"«x» mezcla la coma.*\(fila 4\)", [[1.5, 2.5, NAN]]),
        ("x;y\n5 %;a\n6 %;a\n7;b", r"«x» mezcla unidades.*\(fila 4\)", [[0.05, 0.06, NAN]]),
        ("x;y\n$ 5;a\n$ 6;a\n7 €;b", r"«x» mezcla unidades.*\(fila 4\)", [[5, 6, NAN]]),
        ("y;x\na;1\nb;2\nTotal;3", "fila 4 parece un total", [[1, 2], [1, 2, 3]]),
        ("y;x\na;1\nb;2\n\nDatos del banco;", "fila 5 parece un total o una nota", [[1, 2]]),
        ("x;y\n1;a\n2", "fila 3.*1 de las 2 celdas", [[1]]),
        ("x,y\n1,a\n2,5,b\n3,c\n4,d", "fila 3 tiene «b» en la columna 3", [[1, 3, 4]]),
        ("x;2024\n1;5", "fila 1 no parece un encabezado", [[1]]),
        ("Datos;Datos\nx;y\n1;2", "«Datos» está repetido", [[1]]),
        (workbook(uno=[["x", "y"], [1, 2]], dos=[["x", "y"], [3, 4]]), "varias hojas", [[1], [3]]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubt_is_named_and_each_offered_fix_settles_it(text, message, outcomes):
    with pytest.raises(TableError, match=message) as caught:
        read(text)
    assert len(caught.value.fixes) >= len(outcomes)
    for fix, outcome in zip(caught.value.fixes.values(), outcomes, strict=False):
        assert all(f"{name}={value!r}" in str(caught.value) for name, value in fix.items())
        assert_frame_equal(read(text, **fix)[["x"]], pd.DataFrame({"x": outcome}))


def test_missing_words_can_be_limited_to_one_column():
    text = "x;y\n1;pendiente\npendiente;pagado\n-99;pagado"
    table = read(text, missing={"x": ["pendiente", -99]})
    assert table.isna().sum().tolist() == [2, 0]
    assert read(text, missing="pendiente").isna().sum().tolist() == [1, 1]


def test_a_workbook_keeps_its_numbers_dates_and_merged_cells():
    rows = [["zona", "x", "día", "ok"], ["sur", 1.234, datetime(2024, 2, 1), True], [None, "2,5", None, False]]
    table = read(workbook("A2:A3", notas=[["Léeme"], ["Nada más"]], datos=rows))
    expected = {"zona": "sur", "x": [1.234, 2.5], "día": ["2024-02-01", NAN], "ok": ["VERDADERO", "FALSO"]}
    assert_frame_equal(table, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("", {}, "vacío"),
        ("a;b\n", {}, "No hay datos"),
        ("a;b\n-;-", {}, "faltan todos"),
        ('a;b\n1;"x\n2;y', {}, "comillas"),
        (b"\xd0\xcf\x11\xe0 libro", {}, "xls antiguo"),
        (b"PK\x03\x04 cortado", {}, "dañado"),
        (bytes(range(256)) * 4 + b"\x81", {}, "no es un xlsx ni un texto"),
        ("a;b\n1;2".encode("utf-16-le"), {}, "no es un xlsx ni un texto"),
        (workbook(datos=[["a", "b"], [1, "=A2*2"]]), {}, "celda B2 no está calculada"),
        (workbook(datos=[["a"], [1]]), {"sheet": "otra"}, "no tiene la hoja «otra»"),
        ("a\n1", {"text_columns": ["b"]}, "no tiene la columna «b»"),
        ("a\n1", {"header_row": 9}, "fila 9"),
        ("a\n1", {"decimal": ";"}, "decimal debe ser"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(data, options, message):
    with pytest.raises(ValueError, match=message):
        read(data, **options)


def test_a_wrong_source_names_its_cause(tmp_path):
    with pytest.raises(FileNotFoundError, match="No existe"):
        read_table(tmp_path / "nada.csv")
    with pytest.raises(TypeError, match="binario"):
        read_table(io.StringIO("a\n1"))


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "enorme.csv").open("wb") as file:
        file.truncate(cells.MAX_BYTES + 1)
    with pytest.raises(TableError, match="200 MB"):
        read_table(tmp_path / "enorme.csv")
    with pytest.raises(TableError, match="millones de celdas"):
        read(";" * 10_000 + "a\n" + "1;2\n" * 6000)
    monkeypatch.setattr(cells, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("hoja.xml", bytes(2 * 10**6))
    with pytest.raises(TableError, match="1 MB"):
        read(packed.getvalue())
