"""Dos tablas de crédito: una real y una simulada."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rbmlib.arguments import check_count, make_generator
from rbmlib.numerics import sigmoid

if TYPE_CHECKING:
    import pandas as pd

MONTHLY_RATE = 0.01
EDUCATION = ["secundaria", "técnica", "universitaria", "posgrado"]
CITIES = ["Bogotá", "Medellín", "Cali", "Barranquilla"]


def load_credit() -> "pd.DataFrame":
    """4454 solicitudes de préstamo reales, con sus valores faltantes y la etiqueta ``impago``.

    Es ``credit_data``, del paquete de R modeldata (licencia MIT). Los datos proceden de Lluís A. Belanche
    Muñoz, a través de Gaston Sanchez.
    """
    import pandas as pd

    return pd.read_csv(Path(__file__).with_name("credito.csv"))


def simulate_mortgages(n_rows: int = 10_000, random_state: int | None = 0) -> "pd.DataFrame":
    """Hipotecas simuladas, con importes en pesos. No describen a nadie ni a ningún mercado.

    ``impago`` se sortea con la probabilidad que da ``default_probability``.
    """
    import pandas as pd

    check_count("n_rows", n_rows)
    rng = make_generator(random_state)
    age = 22 + 48 * rng.beta(2, 3.5, n_rows)
    education = rng.choice(4, n_rows, p=[0.25, 0.3, 0.33, 0.12])
    city = rng.choice(4, n_rows, p=[0.45, 0.25, 0.18, 0.12])
    retired = age + rng.normal(0, 2, n_rows) > 61
    job = np.where(retired, "pensionado", np.where(rng.random(n_rows) < 0.3, "independiente", "asalariado"))
    noise = rng.normal(0, np.where(job == "independiente", 0.55, 0.35))
    salary = 2.4e6 * np.exp(0.33 * education - 0.07 * city + 0.4 * np.log(age / 30) + noise)
    discipline = rng.normal(size=n_rows)  # un rasgo que no aparece en la tabla y liga varias columnas
    score = 690 + 60 * discipline + 1.2 * (age - 40) + rng.normal(0, 35, n_rows)
    savings = salary * (age - 20) * np.exp(0.4 * discipline + rng.normal(0, 0.6, n_rows))
    wealth = savings * (rng.random(n_rows) > 4 / (age - 10))
    ltv = 0.9 * sigmoid(1.8 - 0.3 * np.log1p(wealth / salary) + rng.normal(0, 0.5, n_rows))
    years = np.where(age > 52, rng.choice([10, 15], n_rows), rng.choice([15, 20, 30], n_rows))
    loan = ltv * 38 * salary * np.exp(rng.normal(0, 0.25, n_rows) - 0.08 * discipline)
    payment = loan * MONTHLY_RATE / (1 - (1 + MONTHLY_RATE) ** (-12 * years))
    expenses = 6e5 + salary * rng.uniform(0.2, 0.45, n_rows)
    table = pd.DataFrame(
        {
            "edad": age.astype(int),
            "salario_mensual": salary.round(-3).astype(int),
            "puntaje_datacredito": score.clip(150, 950).astype(int),
            "dti": (payment / salary).round(3),
            "ltv": ltv.round(3),
            "capacidad_residual": (salary - payment - expenses).round(-3).astype(int),
            "patrimonio_total": wealth.round(-5).astype(int),
            "plazo_anios": years,
            "educacion": np.take(EDUCATION, education),
            "empleo": job,
            "ciudad": np.take(CITIES, city),
        }
    )
    return table.assign(impago=(rng.random(n_rows) < default_probability(table)).astype(int))


def default_probability(mortgages: "pd.DataFrame") -> np.ndarray:
    """La probabilidad verdadera de impago de cada hipoteca simulada."""
    logit = (
        -2.6
        - 0.011 * (mortgages["puntaje_datacredito"] - 690)
        + 5 * (mortgages["dti"] - 0.3)
        + 2 * (mortgages["ltv"] - 0.65)
        + 0.9 * (mortgages["capacidad_residual"] < 300_000)
        + 0.8 * (mortgages["empleo"] == "independiente") * (mortgages["dti"] > 0.35)
    )
    return sigmoid(logit.to_numpy())
