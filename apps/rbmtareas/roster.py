"""La lista de la clase: qué identificadores existen, y de quién es cada uno."""

import re
import unicodedata
from pathlib import Path

import pandas as pd

from rbmlib import read_table
from rbmlib.datasets import TableError
from rbmlib.teaching import canonical

HEADER = "identificador"


class Roster:
    """La columna de identificadores es la que contiene más de los que usan las entregas, ``claimed``."""

    def __init__(self, path: Path, claimed: set[str]) -> None:
        table = _read_as_text(path).fillna("")
        if headers := claimed & set(map(canonical, table.columns)):
            raise ValueError(f"«{path}» empieza por «{min(headers)}». Añade encima el encabezado «{HEADER}».")
        ranks = {name: (len(claimed & set(map(canonical, table[name]))), canonical(name) == HEADER) for name in table}
        self.column = max(ranks, key=ranks.__getitem__)
        if not any(ranks[self.column]):
            raise ValueError(f"ninguna columna de «{path}» tiene los identificadores de las entregas.")
        table = table[table[self.column] != ""]
        self.identifiers = {canonical(text): text for text in table[self.column]}
        if len(self.identifiers) < len(table):
            repeated = table[self.column][table[self.column].map(canonical).duplicated()].iloc[0]
            raise ValueError(f"«{repeated}» está repetido en la columna «{self.column}» de «{path}».")
        self._rows = dict(zip(self.identifiers, table.to_numpy().tolist(), strict=True))

    def named(self, name: str) -> set[str]:
        """Los identificadores de las filas que tienen ese usuario, o ese nombre en cualquier orden y sin tildes."""
        users = {key for key, row in self._rows.items() if canonical(name) in map(_user, row)}
        return users or {key for key, row in self._rows.items() if _spells("".join(_words(name)), row)}


def _read_as_text(path: Path) -> pd.DataFrame:
    """Los nombres de las columnas salen de una primera lectura, que puede tropezar en las que parecen números."""
    literal: list[str] = []
    while True:
        try:
            return read_table(path, text_columns=list(read_table(path, decimal=".", text_columns=literal).columns))
        except TableError as error:
            offered = {name for fix in error.fixes.values() for name in fix.get("text_columns", ())}
            if offered <= set(literal):
                raise ValueError(f"«{path}» no se deja leer. {error.problem}") from None
            literal += offered


def _user(cell: str) -> str:
    return canonical(cell).partition("@")[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


def _spells(letters: str, row: list[str]) -> bool:
    """Si se escribe con dos o más palabras de la fila. Canvas las junta: «Pérez, Ana» es «perezana»."""
    words = {word for cell in row if not re.search(r"[\d@]", cell) for word in _words(cell)}
    return bool(words and re.fullmatch(f"(?:{'|'.join(words)}){{2,}}", letters))
