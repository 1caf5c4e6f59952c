"""Un total nunca pasa por una fila de datos, y una fila de datos no se toma por un total."""

import io

import numpy as np
import pandas as pd
import pytest

from rbmlib import read_table
from rbmlib.datasets import TableError

CITIES = [f"Villa {a}{b}" for a in "BCDFGHJK" for b in "aeiouy"]


def read(text, **options):
    return read_table(io.BytesIO(text.replace("|", "\n").encode()), **options)


def flagged(text):
    """Las filas por las que se pregunta, tras comprobar que las dos respuestas resuelven la duda."""
    with pytest.raises(TableError, match=r"La fila \d+ parece un total.* en la columna «") as caught:
        read(text)
    skip, keep = caught.value.fixes.values()
    assert len(read(text, **keep)) - len(read(text, **skip)) == len(skip["skip_rows"])
    return skip["skip_rows"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("zona;n|Total país;12|a;3|b;4|c;5", [2]),
        ("zona;n|Colombia;280|a;70|b;10|c;40|d;20|e;60|f;30|g;50", [2]),
        ("año;zona;n|2023;a;5|2023;b;15|2023;Total;20", [4]),
        ("año;zona;n|2023;Promedio;20|2023;a;10|2023;b;20|2023;c;30", [2]),
        ("g;c;n|N;a;10|N;b;30|N;Promedio;20|S;c;40|S;d;60|S;Promedio;50", [4, 7]),
        ("c;n|a;88,5|Total a;88,5|b;120|Total b;120", [3, 5]),
        ("n;zona|5;a|15;b|20;TOTALES:", [4]),
        ("zona;n;m|a;12;3|b;40;1|c;9;6|;61;10", [5]),
        ("saldo|120,5|33,1|870|41,25|1064,85", [6]),
        ("zona;n|a;10|b;21|c;33|Suma;64|Promedio;21,3|Máximo;33", [5, 6, 7]),
        ("zona;n|a;1,2|b;3,4|c;2,2|d;5,1|e;7,3|;19,3", [7]),  # con redondeo
        ("g;c;n|N;a;3|N;b;4|N;Total;7|S;c;8|S;Total;8|E;d;1|E;e;5|E;Total;6|Total general;;21", [4, 6, 9, 10]),
        ("zona;n|Norte;731|a;410|b;321|Sur;958|c;77|d;600|e;281|Total general;1689", [2, 5, 9]),
        ("zona;n|a;410,5|b;321,25|c;77|Total;808,75|d;5|e;60|f;9|g;14", [5]),
        ("zona;tasa|Total nacional;9,9|" + "|".join(f"{city};{i},5" for i, city in enumerate(CITIES)), [2]),
        ("zona;n|a;1|b;5||Cifras del banco;|En miles de pesos;", [5, 6]),
        ("zona;n|a;1|b;5|Fuente: el banco;", [4]),
        ("zona;tipo|a;x|b;y|Fuente:;el banco", [4]),
        ("zona;tasa|a;1,5|b;2,5|Total Bogotá;2,2|c;7|d;9", [4]),  # una media ponderada
        ("zona;n|a;3|b;4|Subtotal;9|c;7|d;9", [4]),
        ("zona;n|a;12|b;40|c;9|;61|;20,3", [5, 6]),
        ("zona;n|a;12|b;40|c;9|d;5|;66|Media;16,5|Máximo;40|Mínimo;5", [6, 7, 8, 9]),
        ("zona;n|a;12|b;40|c;9|Todos;61|*Provisional;", [5]),
        ("zona;saldo;tasa|a;410,5;1,2|b;-921,25;3,5|c;77;2,2|Todos;-433,75;2,9", [5]),  # con signos mezclados
        ("zona;n|a;3|b;4|;7|c;8|d;1|e;2|;11", [4, 8]),
        ("zona;n|a;410,5|b;321,25|c;977|Todos;1709", [5]),  # redondeada a enteros
        ("zona;tasa|" + "|".join(f"{city};{i},5" for i, city in enumerate(CITIES)) + "|Media;9,9", [50]),
        ("zona;n|a;410|b;321|;731|c;77|d;600|e;281|f;12|g;35|h;90|i;41|j;5|k;66", [4]),
        ("zona;n|a;211|b;-60|Norte;151|c;-35|d;92|e;14|Sur;71", [4, 8]),
        ("zona;n|a;410,5|b;321,25|c;977|Colombia;1709|*Provisional;", [5]),
        ("g;n|a;11|b;|c;31|Promedio;21|d;40|e;|f;64|Promedio;52", [5, 9]),  # la media no cuenta los faltantes
    ],
)
def test_totals_are_asked_about(text, rows):
    assert flagged(text) == rows


def test_a_total_that_labels_a_numeric_column_leaves_it_numeric():
    text = "año;n|2022;4|2023;9|Total;13"
    with pytest.raises(TableError, match=r"total.*«Total» en la columna «año».*skip_rows=\[4\]"):
        read(text)
    assert read(text, skip_rows=[4]).to_dict("list") == {"año": [2022, 2023], "n": [4, 9]}


@pytest.mark.parametrize("label", ["Total", "Suma", "Promedio", "", "Todos"])
def test_random_totals_are_found_exactly(label):
    for seed in range(12):
        rng, rows, totals = np.random.default_rng(seed), [], []
        above = label != "Promedio" and seed % 2
        for _ in range(rng.choice([1, 4])):
            values = rng.lognormal(7, 1, (rng.integers(2, 15), 2)).round(2)
            group = [[2024, rng.choice(CITIES), *row] for row in values]
            total = [2024, label, *(values.mean(axis=0) if label == "Promedio" else values.sum(axis=0)).round(2)]
            totals.append(len(rows) + 2 + (0 if above else len(group)))
            rows += [total, *group] if above else [*group, total]
        assert flagged(pd.DataFrame(rows, columns=["año", "ciudad", "a", "b"]).to_csv(index=False)) == totals, seed


@pytest.mark.parametrize(
    "text",
    [
        "a;b|1;2|2;3|3;5",
        "c;a|x;1000|y;2000|z;3000",
        "c;a|x;1|y;2|z;1|w;4",
        "c;a|x;1e308|y;1e308|z;1e308",
        "c;p" + "|Alta;1e-5|Baja;3e-5|Media;2e-5" * 40,
        "c;a|x;0|y;0|;0",
        "c;a|x;1250,75|x;1250,75|y;310,2|y;310,2",
        "cobertura;prima|Total;100|Parcial;60|Nulo;0",
        "id;cobertura;prima|1;Parcial;60|2;Nulo;0|3;Total;100",
        "clase;n|Alta;3|Baja;10|Media;4",
        "cliente;aviso|a;Nota: llamar|b;Nota: pagó",
        "saldo;aviso|15,5;|20,1;|31,7;llamar|31,7;|8,2;",
        "id;nota" + "".join(f"|{i};{i % 2}" for i in range(1, 40)),
        "pago;n|Pago total;5|Máximo;9|Pago total;2|Mínimo;1|Máximo;4",
        "a;b;c;d|0;0;0;5|0;0;0;|0;0;9;1|7;3;0;2|0;0;0;4|0;0;0;",
    ],
)
def test_coincidences_are_data(text):
    assert len(read(text)) == text.count("|")


def test_random_clean_tables_raise_no_question():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        n, names = (rng.integers(3, 12), CITIES) if seed % 2 else (400, [*CITIES, "Total", "Nulo"])
        table = pd.DataFrame({"ciudad": rng.choice(names, n)})
        for j in range(rng.integers(1, 4)):
            table[f"x{j}"] = rng.integers(0, rng.choice([2, 6, 10]), n)
        pd.testing.assert_frame_equal(read(table.to_csv(index=False)), table)
