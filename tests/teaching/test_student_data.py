"""Los datos de un estudiante: personales, y los mismos con cualquier NumPy."""

import hashlib
import random

import numpy as np

from rbmlib import RBM
from rbmlib.teaching import student_generator


def test_data_depend_on_student_and_course_but_not_on_case():
    def first(identifier, course="1"):
        return student_generator(identifier, course).random()

    assert first(" MUÑOZ ") == first("mun\u0303oz") and len({first("a12"), first("a13"), first("a12", "2")}) == 3


def test_the_stream_is_that_of_the_mersenne_twister_in_the_standard_library():
    reference = random.Random(int.from_bytes(hashlib.sha256(b"curso/a1234").digest(), "little"))
    assert student_generator("A1234", "curso").random(3).tolist() == [reference.random() for _ in range(3)]


def test_it_serves_where_the_book_uses_a_generator():
    source = student_generator("a1", "1")
    assert set(source.integers(3, size=99)) == {0, 1, 2} and set(source.integers(1, 2, 99, endpoint=True)) == {1, 2}
    rbm = RBM(np.zeros((2, 2)), np.array([50.0, -50]), np.zeros(2))
    assert rbm.gibbs_step(np.zeros((1, 2)), source).tolist() == [[1, 0]]
