"""La RBM con tablas: de las columnas a las unidades visibles, y de vuelta."""

from rbmlib.rbm.encoding.encoder import Encoder

__all__ = ["Encoder"]
