"""Resuelve con NumPyro la regresión pequeña de tests/bnn/test_student.py, y escribe su referencia.

Uso: python run.py uv --group comparacion python tests/benchmarks/student_reference.py
"""

import json
from pathlib import Path

import numpy as np
from scipy import stats

N_HIDDEN, SCALE = 3, 1.0
NOISE = {"noise": 0.3, "df": 4.0, "skew": 1.5}


def model(x, y, x_test):
    u, c, w, w_noise = numpyro.sample("layers", distributions.Normal(0, SCALE).expand([4, N_HIDDEN]))
    v, w0, w0_noise = numpyro.sample("rest", distributions.Normal(0, SCALE).expand([3]))

    def outputs(x):
        h = jax.nn.sigmoid(x[:, None] * u + c)
        return w0 + h @ w + v * x, w0_noise + h @ w_noise

    mean, log_factor = outputs(x)
    scale, skew = NOISE["noise"] * jax.numpy.exp(log_factor), NOISE["skew"]
    distance = (y - mean) / scale + stats.t(NOISE["df"]).expect(abs) * (skew - 1 / skew)  # a la moda
    t = jax.numpy.where(distance > 0, distance / skew, distance * skew)
    numpyro.factor("y", distributions.StudentT(NOISE["df"]).log_prob(t) - jax.numpy.log(scale))
    numpyro.deterministic("f", jax.numpy.stack(outputs(x_test), axis=1))


if __name__ == "__main__":
    import jax
    import numpyro
    from numpyro import distributions, infer

    rng = np.random.default_rng(0)
    x, x_test = rng.uniform(-2, 2, 60).round(3), np.linspace(-4, 4, 5)
    y = (np.tanh(x) + 0.3 * np.exp(0.4 * x) * (rng.lognormal(0, 0.7, 60) - 1.3)).round(3)
    kernel = infer.NUTS(model, target_accept_prob=0.9)
    sampler = infer.MCMC(kernel, num_warmup=1000, num_samples=20_000, progress_bar=False)
    sampler.run(jax.random.PRNGKey(0), x, y, x_test)
    f = np.array(sampler.get_samples()["f"], float)
    found = {
        "origin": f"NumPyro {numpyro.__version__}, NUTS, 20 000 muestras",
        **{"n_hidden": N_HIDDEN, "prior_scale": SCALE, "noise": NOISE},
        **{"x": x, "y": y, "x_test": x_test, "f_mean": f.mean(axis=0), "f_sd": f.std(axis=0)},
    }
    text = json.dumps(found, ensure_ascii=False, default=lambda values: values.round(4).tolist())
    (Path(__file__).parents[1] / "bnn" / "nuts_student.json").write_text(text + "\n", encoding="utf-8")
