"""Lo que dice una comprobación cuando la respuesta no es ni siquiera del tipo pedido."""

import numpy as np
import pandas as pd
import pytest

from rbmlib.teaching import as_array, as_number, as_tuple, check


def verdict(answer, test):
    """El mensaje de comprobar con ``test`` lo que define ``answer``, cada uno en su celda."""
    notebook = {"check": check, "as_array": as_array}
    exec(compile(answer, "respuesta", "exec"), notebook)
    with pytest.raises(AssertionError) as failure:
        exec(compile(f"@check('1.1')\ndef _():\n    {test}", "comprobación", "exec"), notebook)
    return str(failure.value)


@pytest.mark.parametrize(
    ("answer", "test", "message"),
    [
        ("def f(): ...", "as_array(f(), 2)", "falta escribir la respuesta"),
        ("def f(): return [[1], [2, 3]]", "as_array(f(), 2)", "forma (2,), y es una lista de longitud 2"),
        ("def f(): return 1 / 0", "f()", "El código de f se detuvo"),
        ("def g(): ...", "f()", "No existe «f»"),
        ("def f(): ...", "f(1)", "no es lo que pide el enunciado"),
        ("def f(): return 1", "assert f() == 2, 'Falta el doble.'", "Falta el doble."),
    ],
)
def test_each_kind_of_failure_gets_its_sentence(answer, test, message):
    assert message in verdict(answer, test)


def test_any_container_of_the_right_numbers_will_do():
    for answer in ([1, 0], (1.0, 0.0), np.array([True, False]), pd.Series([1, 0])):
        assert as_array(answer, 2).tolist() == [1, 0] and as_tuple(answer, 2) == (1, 0)
    assert as_number(np.float32(2)) == as_number(np.array(2)) == 2
