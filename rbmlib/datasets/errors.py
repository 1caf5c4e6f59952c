"""El error de un archivo que no se deja leer, con las maneras de resolverlo."""

from typing import Any

from rbmlib.errors import DataError

Fixes = dict[str, dict[str, Any]]


class TableError(DataError):
    """``problem`` dice qué pasa y dónde; ``fixes`` asocia cada salida con sus argumentos de ``read_table``."""

    def __init__(self, problem: str, fixes: Fixes | None = None, *, column: Any = None) -> None:
        self.fixes = fixes or {}
        advice = [
            f"Para {goal}, usa {', '.join(f'{name}={value!r}' for name, value in options.items())}."
            for goal, options in self.fixes.items()
        ]
        super().__init__(problem, " ".join(advice), column=column)


def quoted(value: object) -> str:
    """El valor entre comillas, acortado si es largo."""
    text = str(value)
    return f"«{text}»" if len(text) <= 60 else f"«{text[:60]}…»"
