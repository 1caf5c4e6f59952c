"""La barra de progreso de los modelos."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from rbmlib.markov import Report

LAYOUT = "{desc}{percentage:3.0f} %|{bar}| {n}/{total} {unit} [{elapsed}, faltan {remaining}]"


@contextmanager
def staged_progress(unit: str, verbose: bool) -> Iterator[Report]:
    """Da una función ``report(etapa, hechos, total)`` que dibuja una barra por etapa, si ``verbose``."""
    bars: list[tqdm] = []

    def report(stage: str, done: int, total: int) -> None:
        if done == 1:
            bars.append(tqdm(desc=f"{stage}: ", total=total, unit=unit, bar_format=LAYOUT, disable=not verbose))
        bars[-1].update()
        if done == total:
            bars[-1].close()

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()
