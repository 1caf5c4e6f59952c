"""El recorrido de un analista, de la tabla al modelo guardado, y la RBM dentro de scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbmlib import RBMFeatures, RestrictedBoltzmannMachine, create_rbm_visualizations
from rbmlib.datasets import load_credit, simulate_mortgages

NAMES = ["edad", "salario_mensual", "puntaje_datacredito", "dti", "ltv", "capacidad_residual", "patrimonio_total"]


def test_whole_workflow_on_an_array(tmp_path):
    table = simulate_mortgages(1000)
    X = table[NAMES].values
    rbm = RestrictedBoltzmannMachine(
        n_visible=7, n_hidden=50, learning_rate=0.01, n_epochs=100, batch_size=64, k_cd=1, random_state=42
    )
    history = rbm.fit(X, validation_split=0.2, verbose=True)
    assert history["reconstruction_error"][-1] < history["reconstruction_error"][0] / 2

    hidden = rbm.transform(X)
    assert hidden.shape == (1000, 50)
    assert RandomForestClassifier(10).fit(hidden, table["impago"]).n_features_in_ == 50
    assert mean_squared_error(X, rbm.reconstruct(X)) < X.var(axis=0).mean() / 2
    synthetic = pd.DataFrame(rbm.generate_samples(n_samples=500, n_gibbs=1000), columns=NAMES)
    np.testing.assert_allclose(synthetic.describe().loc["50%"], table[NAMES].median(), rtol=0.2)
    assert create_rbm_visualizations(rbm, X, NAMES)["weights_heatmap"].data[0].z.shape == (rbm.model_.n_visible, 50)

    path = str(tmp_path / "models/rbm/rbm_h100_lr0.01_e100.pkl")
    rbm.save_model(filepath=path, feature_names=NAMES)
    loaded = RestrictedBoltzmannMachine.load_model(path)
    np.testing.assert_array_equal(loaded.transform(X), hidden)
    np.testing.assert_array_equal(loaded.transform(table[NAMES[::-1]]), hidden)


@pytest.mark.filterwarnings("ignore:La columna")
@parametrize_with_checks([RBMFeatures(n_hidden=3, n_epochs=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:La columna")
@pytest.mark.slow
def test_features_work_in_a_grid_search():
    X = load_credit().sample(900, random_state=0)
    y = X.pop("impago")
    pipeline = make_pipeline(RBMFeatures(n_epochs=30, random_state=0), LogisticRegression())
    search = GridSearchCV(pipeline, {"rbmfeatures__n_hidden": [1, 30]}, cv=2, scoring="roc_auc", error_score="raise")
    assert search.fit(X, y).best_score_ > 0.7
    assert search.best_estimator_[:-1].get_feature_names_out()[[0, -1]].tolist() == ["RBM_H1", "RBM_H30"]
