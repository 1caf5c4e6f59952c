"""Lo que el laboratorio muestra de un error o de un aviso de la biblioteca no tiene nombres de Python."""

import io
import pickle
import re
import warnings

import pandas as pd
import pytest

from rbmlib import BayesianNeuralNetwork, BayesianNeuralRegressor, DataError, RestrictedBoltzmannMachine, load_model

TABLE = pd.DataFrame({"monto": [1, 2, 3, 1] * 5, "precio": [2, 3, 4, 1] * 5, "zona": ["norte", "sur"] * 10})
CASES = {  # parte de lo que lee el usuario: la columna, y qué lo provoca
    "contiene texto, como «mucho».": ("monto", lambda rbm: rbm.transform(TABLE.assign(monto="mucho"))),
    "escritos como texto, como «0,5».": ("x", lambda rbm: rbm.fit(TABLE.assign(x=[f"{i},5" for i in range(20)]))),
    "que el entrenamiento no vio, como «este»: esas celdas no se tienen en cuenta.": (
        "zona",
        lambda rbm: rbm.transform(TABLE.assign(zona="este")),
    ),
    "«x» tiene valores demasiado grandes": (
        "x",
        lambda _: BayesianNeuralNetwork().fit(TABLE.assign(x=[0.5, 1e20] * 10), TABLE.zona),
    ),
    "La etiqueta tiene valores demasiado grandes": (
        None,
        lambda _: BayesianNeuralRegressor().fit(TABLE, TABLE.monto * 1e300),
    ),
    "La condición no deja cumplir una regla": (
        None,
        lambda rbm: rbm.generate_samples(1, given={"monto": 3, "precio": 1}),
    ),
    "cumplen la condición, que es imposible o demasiado rara.": (
        None,
        lambda rbm: rbm.generate_samples(1, where=lambda t: t.monto < 0),
    ),
    "Faltan columnas": ("precio", lambda rbm: rbm.transform(TABLE.drop(columns="precio"))),
    "incompleto o dañado.": (None, lambda _: load_model(io.BytesIO(b"hola"))),
}


@pytest.mark.parametrize("wording", CASES)
def test_the_problem_has_no_python_and_carries_its_column(wording):
    column, provoke = CASES[wording]
    rbm = RestrictedBoltzmannMachine(n_hidden=2, n_epochs=1, random_state=0)
    rbm.fit(TABLE, verbose=False)
    with warnings.catch_warnings(action="error", category=UserWarning), pytest.raises(DataError) as caught:
        provoke(rbm)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):  # como al volver de otro proceso
        assert wording in error.problem and error.column == column and str(error) == str(caught.value)
        assert not re.search(r"\b(fit|given|where|read_table|pickle|zip|X|Bayesian\w+)\b", error.problem)
