"""Los errores de validación de scikit-learn, con su causa en español."""

from collections.abc import Iterator
from contextlib import contextmanager

# Un fragmento del mensaje de scikit-learn, y la causa que delata.
CAUSES = {
    "0 sample(s)": "Los datos están vacíos: no tienen filas",
    "0 feature(s)": "Los datos están vacíos: no tienen columnas",
    "contains NaN": "Hay valores faltantes: quita esas filas o imputa los valores",
    "contains infinity": "Hay valores infinitos o demasiado grandes",
    "Expected 2D array": "X debe tener dos dimensiones: filas y columnas",
    "Expected a 2-dimensional": "X debe tener dos dimensiones: filas y columnas",
    "Found array with dim": "X debe tener dos dimensiones: filas y columnas",
    "inhomogeneous": "Las filas de X no tienen todas la misma longitud",
    "features, but": "El número de columnas no es el que se usó en fit",
    "feature names should match": "Los nombres o el orden de las columnas no son los que se usaron en fit",
    "inconsistent numbers of samples": "X e y no tienen el mismo número de filas",
    "y should be a 1d array": "y debe tener una sola etiqueta por fila",
    "requires y to be passed": "Faltan las etiquetas y",
    "Complex data": "No se admiten números complejos",
    "not supported between instances": "Las etiquetas de y mezclan tipos, o falta alguna",
    "boolean value of NA": "Hay valores faltantes: quita esas filas o imputa los valores",
    "Sparse data": "No se admiten matrices dispersas: conviértela con toarray()",
}


@contextmanager
def spanish_errors() -> Iterator[None]:
    """Antepone la causa, en español, a los errores de validación de scikit-learn."""
    try:
        yield
    except (TypeError, ValueError) as error:
        cause = next((text for key, text in CAUSES.items() if key in str(error)), "Los datos no son válidos")
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{cause}. ({error})") from None
