"""Las métricas que se anotan mientras se entrena."""

from collections import defaultdict

import numpy as np
import pandas as pd

from rbmlib.rbm.encoding import Encoder
from rbmlib.rbm.encoding.reconstruction import Target
from rbmlib.rbm.likelihood import pseudo_log_likelihood
from rbmlib.rbm.model import RBM

METRIC_ROWS = 500
MAX_EXACT_VARIABLES = 32


class History:
    """Mide siempre las mismas filas, hasta 500 de entrenamiento y 500 de validación, para que cueste poco."""

    def __init__(self, encoder: Encoder, table: pd.DataFrame, training: np.ndarray, held: np.ndarray) -> None:
        self.values: dict[str, list] = defaultdict(list)
        watched = {"": training[:METRIC_ROWS], "val_": held[:METRIC_ROWS]}
        self._targets = {prefix: Target(encoder, table.iloc[rows]) for prefix, rows in watched.items() if len(rows)}

    def record(self, rbm: RBM, epoch: int, full: bool) -> None:
        """Anota el error de reconstrucción y, si ``full``, las otras dos métricas."""
        if full:
            self.values["metric_epochs"].append(epoch)
        for prefix, target in self._targets.items():
            residuals = target.residuals(rbm)
            metrics = {"reconstruction_error": np.mean(residuals**2) if residuals.size else 0.0}
            if full:
                # Con muchas variables se sortea una por fila, siempre la misma para poder comparar las épocas.
                rng = np.random.default_rng(0) if len(rbm.n_levels) > MAX_EXACT_VARIABLES else None
                metrics["pseudo_log_likelihood"] = pseudo_log_likelihood(rbm, target.v, rng).mean()
                metrics["free_energy"] = rbm.free_energy(target.v).mean()
            for name, value in metrics.items():
                self.values[prefix + name].append(float(value))
