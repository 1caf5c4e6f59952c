"""Una celda como lista de sentencias, con los nombres que cada una define y lee."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager


@dataclass(frozen=True)
class Statement:
    """Dos sentencias son iguales si solo difieren en el formato o en los comentarios."""

    code: str
    binds: frozenset[str] = field(compare=False)
    reads: frozenset[str] = field(compare=False)


def parse(cell: str) -> list[Statement]:
    """Las sentencias de una celda. La que no se puede analizar queda entera, y que la juzgue el intérprete."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return [_statement(ast.unparse(node)) for node in ast.parse(TransformerManager().transform_cell(cell)).body]
    except (SyntaxError, ValueError, RecursionError):
        return [_opaque(cell)]


def parse_all(cells: Iterable[str]) -> list[Statement]:
    """Las sentencias de varias celdas, en orden."""
    return [statement for cell in cells for statement in parse(cell)]


def bound(statements: Iterable[Statement]) -> set[str]:
    """Los nombres globales que definen."""
    return {name for statement in statements for name in statement.binds}


def read(statements: Iterable[Statement]) -> set[str]:
    """Los nombres globales que leen."""
    return {name for statement in statements for name in statement.reads}


def join(statements: Iterable[Statement]) -> str:
    """El código que las ejecuta en orden."""
    return "\n".join(statement.code for statement in statements)


def _statement(code: str) -> Statement:
    if code.startswith("get_ipython()"):
        return _opaque(code)
    table = symtable.symtable(code, "celda", "exec")
    binds = (symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned() or symbol.is_imported())
    return Statement(code, frozenset(binds), frozenset(_global_reads(table)))


def _opaque(code: str) -> Statement:
    """Una orden como ``%%time`` lleva su código en un texto: puede definir o leer cualquier palabra suya."""
    words = frozenset(re.findall(r"\w+", code.replace("\\n", " ")))
    return Statement(code, words, words)


def _global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced())
    for child in table.get_children():
        yield from _global_reads(child)
