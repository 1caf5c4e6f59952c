"""Las métricas que se anotan mientras se entrena."""

from collections import defaultdict

import numpy as np
import pandas as pd

from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.likelihood import pseudo_log_likelihood
from rbmlib.rbm.model import RBM

METRIC_ROWS = 500
MAX_EXACT_VARIABLES = 32


class History:
    """Mide siempre las mismas filas, hasta 500 de entrenamiento y 500 de validación, para que cueste poco."""

    def __init__(
        self, encoder: Encoder, table: pd.DataFrame, training: np.ndarray, held: np.ndarray, period: int
    ) -> None:
        self.period = period
        self.values: dict[str, list] = defaultdict(list)
        self._encoder, self._watched = encoder, {}
        for prefix, rows in (("", training), ("val_", held)):
            if len(rows):
                sample = table.iloc[rows[:METRIC_ROWS]]
                self._watched[prefix] = encoder.encode(sample), encoder.targets(sample)

    def record(self, rbm: RBM, epoch: int, last: bool) -> None:
        """Anota el error de reconstrucción y, cada ``period`` épocas y en la última, las otras dos métricas."""
        full = last or epoch % self.period == 0
        if full:
            self.values["metric_epochs"].append(epoch)
        for prefix, (v, targets) in self._watched.items():
            residuals = self._encoder.residuals(targets, rbm.reconstruct(v))
            metrics = {"reconstruction_error": np.mean(residuals**2) if residuals.size else 0.0}
            if full:
                # Con muchas variables se sortea una por fila, siempre la misma para poder comparar las épocas.
                rng = np.random.default_rng(0) if len(rbm.n_levels) > MAX_EXACT_VARIABLES else None
                metrics["pseudo_log_likelihood"] = pseudo_log_likelihood(rbm, v, rng).mean()
                metrics["free_energy"] = rbm.free_energy(v).mean()
            for name, value in metrics.items():
                self.values[prefix + name].append(float(value))
