"""Tres maneras de estimar la fase negativa: CD, PCD y cadenas con pesos (capítulos 5 y 16)."""

from collections import deque
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rbmlib.annealing import effective_size, normalized, resample
from rbmlib.numerics import log_sum_exp
from rbmlib.rbm.gradient import Gradient, contrast, contrastive_divergence
from rbmlib.rbm.model import RBM, bernoulli

JUMP_PERIOD = 4
N_SNAPSHOTS, SNAPSHOT_SIZE = 32, 64


class Sampler(Protocol):
    """Lo único que ``train`` le pide a un muestreador."""

    def gradient(self, rbm: RBM, batch: np.ndarray, rng: np.random.Generator) -> Gradient:
        """La fase positiva de ``batch``, (filas, visibles), menos una estimación de la fase negativa."""


@dataclass
class ContrastiveDivergence:
    """CD-k: las cadenas parten de los datos en cada actualización."""

    k: int

    def gradient(self, rbm: RBM, batch: np.ndarray, rng: np.random.Generator) -> Gradient:
        """El gradiente tras k pasos desde ``batch``."""
        return contrastive_divergence(rbm, batch, self.k, rng)[0]


@dataclass
class PersistentChains:
    """PCD-k: las cadenas, de forma (cadenas, visibles), siguen donde quedaron.

    Entre dos actualizaciones descansan en la capa oculta: h se sortea con las probabilidades que usó la última fase
    negativa, lo que ahorra un producto de matrices.
    """

    chains: np.ndarray
    k: int
    hidden: np.ndarray | None = None

    def gradient(self, rbm: RBM, batch: np.ndarray, rng: np.random.Generator) -> Gradient:
        """El gradiente tras k pasos más."""
        h = rbm.sample_hidden(self.chains, rng) if self.hidden is None else bernoulli(self.hidden, rng)
        self.chains = rbm.gibbs(rbm.sample_visible(h, rng), self.k - 1, rng)
        hidden = rbm.hidden_probabilities(np.concatenate([batch, self.chains]))  # un producto cuesta menos que dos
        self.hidden = hidden[len(batch) :]
        return contrast(batch, hidden[: len(batch)], self.chains, self.hidden)


class WeightedChains:
    """Cadenas persistentes con pesos: el entrenamiento es un camino de recocido, que parte de ``rbm``.

    Una cadena no necesita cruzar a otra moda para que esta gane probabilidad: basta con que pesen más las que ya
    están en ella. Cada ``jump_period`` actualizaciones intentan además un ``jump``; con 0, nunca. Cada
    ``memory_period`` dejan unas muestras para ``hidden_samples``.
    """

    def __init__(
        self,
        rbm: RBM,
        n_chains: int,
        k: int,
        rng: np.random.Generator,
        jump_period: int = JUMP_PERIOD,
        memory_period: int = 0,
    ) -> None:
        self.k = k
        self.jump_period = jump_period
        self.memory_period = memory_period
        self.count = 0
        self.memory: deque[np.ndarray] = deque(maxlen=N_SNAPSHOTS)
        self.chains = rbm.gibbs(np.zeros((n_chains, rbm.n_visible), rbm.W.dtype), 20, rng)
        self.log_weights = np.zeros(n_chains)
        self.energies = rbm.free_energy(self.chains)

    def gradient(self, rbm: RBM, batch: np.ndarray, rng: np.random.Generator) -> Gradient:
        """El gradiente con la media ponderada de las cadenas."""
        self.reweight(rbm)
        hidden, chains_hidden = rbm.hidden_probabilities(batch), rbm.hidden_probabilities(self.chains)
        gradient = contrast(batch, hidden, self.chains, chains_hidden, normalized(self.log_weights))
        if effective_size(self.log_weights) < len(self.chains) / 2:
            self.equalize(rng)
        self.count += 1
        # Avanzan después del gradiente: si los mismos estados dieran el paso y su peso, el peso saldría sesgado.
        self.advance(rbm, hidden if self.jump_period and self.count % self.jump_period == 0 else None, rng)
        if self.memory_period and self.count % self.memory_period == 0:
            self._remember(rbm, rng)
        return gradient

    def advance(self, rbm: RBM, anchors: np.ndarray | None, rng: np.random.Generator) -> None:
        """k pasos de Gibbs, precedidos, si hay ``anchors``, de un ``jump``."""
        if anchors is not None:
            self.chains = jump(rbm, self.chains, anchors, rng)
        self.chains = rbm.gibbs(self.chains, self.k, rng)
        self.energies = rbm.free_energy(self.chains)

    def hidden_samples(self, rbm: RBM, data: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """2048 muestras de p(h), ya sin pesos: las de los últimos 32 momentos anotados, o de pasos nuevos si faltan.

        Un solo momento daría a cada moda su proporción con el error de unas pocas cadenas.
        """
        self.reweight(rbm)
        while len(self.memory) < N_SNAPSHOTS:
            anchors = rbm.hidden_probabilities(rng.choice(data, SNAPSHOT_SIZE))
            self.advance(rbm, anchors if self.jump_period else None, rng)
            self._remember(rbm, rng)
        return np.vstack(self.memory)

    def _remember(self, rbm: RBM, rng: np.random.Generator) -> None:
        self.memory.append(rbm.sample_hidden(self.chains[resample(self.log_weights, SNAPSHOT_SIZE, rng)], rng))

    def reweight(self, rbm: RBM) -> None:
        """Pasa las cadenas a otra RBM: cada log-peso gana F_anterior(v) − F_nueva(v)."""
        energies = rbm.free_energy(self.chains)
        self.log_weights = self.log_weights + self.energies - energies
        self.energies = energies

    def equalize(self, rng: np.random.Generator) -> None:
        """Copia las cadenas pesadas y descarta las ligeras, de modo que todas pesen lo mismo."""
        chosen = resample(self.log_weights, len(self.chains), rng)
        self.chains = self.chains[chosen]
        self.energies = self.energies[chosen]
        self.log_weights = np.zeros(len(chosen))


def jump(rbm: RBM, v: np.ndarray, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Un paso de Metropolis-Hastings que puede cambiar de moda, y deja invariante p(v).

    Propone v′ de q(v), la media de p(v dado h) sobre las filas h de ``anchors``, (anclas, ocultas), y lo acepta con
    probabilidad mín(1, p(v′) q(v) / (p(v) q(v′))).
    """
    proposal = rbm.sample_visible(anchors[rng.integers(len(anchors), size=len(v))], rng)
    both = np.vstack([v, proposal])
    old, new = np.split(-rbm.free_energy(both) - log_sum_exp(rbm.visible_log_likelihoods(both, anchors)), 2)
    return np.where((-rng.exponential(size=len(v)) < new - old)[:, None], proposal, v)
