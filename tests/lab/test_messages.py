"""Cada mensaje que el laboratorio reescribe se provoca de verdad: si la biblioteca cambia sus palabras, esto falla."""

import io
import re
import warnings

import pandas as pd
import pytest

from rbmlab.messages import WITHOUT_CODE, plain
from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor, RestrictedBoltzmannMachine, Schema
from rbmlib.models import storage

TABLE = pd.DataFrame({"monto": [1, 2, 3, 1] * 5, "precio": [2, 3, 4, 1] * 5, "zona": ["norte", "sur"] * 10})


def open_other_kind(_):
    storage.save(file := io.BytesIO(), "BayesianRegularizedNetwork", {}, {})
    BayesianNeuralNetwork.load_model(file)


CASES = {  # parte de lo que lee el usuario, y qué lo provoca
    "como «mucho». Cambia cómo se lee en «Datos».": lambda rbm: rbm.transform(TABLE.assign(monto="mucho")),
    "como «0,5»: cambia cómo se lee": lambda _: (
        Schema.of(pd.DataFrame({"x": [f"{i},5" for i in range(20)]})).columns[0].flaw.reason
    ),
    "que el entrenamiento no vio, como «este»: esas celdas no se tienen en cuenta.": lambda rbm: rbm.transform(
        TABLE.assign(zona="este")
    ),
    "La tabla tiene valores demasiado grandes": lambda _: BayesianNeuralNetwork().fit(
        TABLE.assign(x=1e300), TABLE.zona
    ),
    "La etiqueta tiene valores demasiado grandes": lambda _: BayesianNeuralRegressor().fit(TABLE, TABLE.monto * 1e300),
    "La condición no deja cumplir una regla": lambda rbm: rbm.generate_samples(1, given={"monto": 3, "precio": 1}),
    "cumplen la condición, que es imposible o demasiado rara.": lambda rbm: rbm.generate_samples(
        1, where=lambda t: t.monto < 0
    ),
    "dañado. Elige uno que haya salido de «Guardar el modelo».": lambda rbm: rbm.load_model(io.BytesIO(b"hola")),
    "El archivo guarda un modelo de otra clase, que solo se abre desde Python.": open_other_kind,
}


@pytest.fixture(scope="module")
def said():
    rbm, messages = RestrictedBoltzmannMachine(n_hidden=2, n_epochs=1, random_state=0), {}
    rbm.fit(TABLE, verbose=False)
    for wording, provoke in CASES.items():
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):
                messages[wording] = provoke(rbm)
        except (ValueError, UserWarning) as error:
            messages[wording] = str(error)
    return messages


@pytest.mark.parametrize("wording", CASES)
def test_the_user_reads_no_python(said, wording):
    assert wording in (shown := plain(said[wording]))
    assert not re.search(r"\b(fit|given|where|read_table|pickle|zip|X|Bayesian\w+)\b", shown)


@pytest.mark.parametrize("pattern", WITHOUT_CODE)
def test_every_rewording_is_provoked(said, pattern):
    assert any(re.search(pattern, message) for message in said.values())
