"""Our learners inside scikit-learn, and its estimators as our learners."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.ensemble import RandomForestClassifier, VotingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from accentlab.errors import InputError
from accentlab.learners import AdaBoostMH, KernelRidge, ScikitLearner, SupportVectorMachine, own_learner
from accentlab.metrics import main_measure
from accentlab.storage import archive


def corpus(classes=2, seed=0, rows=180):
    """One clip in six is of the first class."""
    codes = np.minimum(np.arange(rows) % 6, classes - 1)
    X = np.random.default_rng(seed).normal(size=(rows, 4)) + 2.5 * np.eye(4)[codes]
    return X, np.array(["angry", "calm", "sad"])[codes]


X, CLASSES = corpus()
NUMBERS = X[:, 0] + X[:, 2]


@pytest.mark.parametrize("kind", [KernelRidge, SupportVectorMachine])
def test_a_learner_is_a_classifier_or_a_regressor(kind):
    assert is_classifier(kind()) and is_regressor(kind(target_kind="numbers"))
    assert is_classifier(kind().fit(X, CLASSES)) and is_regressor(kind().fit(X, NUMBERS))
    assert cross_val_score(kind(), X, CLASSES, cv=2).min() > 0.85
    assert cross_val_score(make_pipeline(StandardScaler(), kind()), X, NUMBERS, cv=2).min() > 0.85
    assert cross_val_score(kind(), X, CLASSES, cv=2, scoring="roc_auc").min() > 0.9
    assert VotingRegressor([("ours", kind(target_kind="numbers"))]).fit(X, NUMBERS).score(X, NUMBERS) > 0.9


def test_lists_and_data_frames_give_the_same_as_arrays():
    frame, plain = pd.DataFrame(X, columns=list("abcd")), KernelRidge().fit(X, CLASSES)
    for features, labels in (X.tolist(), CLASSES.tolist()), (frame, pd.Series(CLASSES, dtype="category")):
        fitted = KernelRidge().fit(features, labels)
        np.testing.assert_allclose(fitted.predict_proba(features), plain.predict_proba(X), atol=1e-5)
    assert fitted.score(frame, CLASSES) == accuracy_score(CLASSES, plain.predict(X))
    with pytest.raises(InputError, match="same order"):
        fitted.predict(frame[list("dcba")])
    with pytest.raises(NotFittedError):
        clone(fitted).predict(X)


def test_target_kind_overrules_the_type_of_the_target():
    whole, floats = np.round(3 * NUMBERS).astype(int), 5.0 * (CLASSES == "calm")
    fitted = KernelRidge(target_kind="numbers").fit(X, whole)
    assert fitted.score(X, whole) == r2_score(whole, fitted.predict(X)) > 0.9
    assert set(KernelRidge(target_kind="classes").fit(X, floats).predict(X)) == {0.0, 5.0}
    with pytest.raises(InputError, match="numeric"):
        AdaBoostMH().check_target(numeric=True)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sklearn.svm.NuSVC", {"nu": [0.2, 0.5]}),
        ("sklearn.svm.SVC", {"decision_function_shape": "ovo"}),
        ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 15}),
        ("sklearn.ensemble.ExtraTreesClassifier", {"n_estimators": 20}),
        ("sklearn.ensemble.HistGradientBoostingClassifier", {"max_iter": 10, "min_samples_leaf": 5}),
        ("sklearn.neural_network.MLPClassifier", {"hidden_layer_sizes": [[8, 8]], "learning_rate_init": 0.1}),
        ("sklearn.multiclass.OneVsRestClassifier", {"estimator": SVC(), "estimator__C": [0.3, 1]}),
        ("lightgbm.LGBMClassifier", {"n_estimators": 10, "min_child_samples": 5}),
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_classifier_gives_balanced_probabilities_and_is_saved(name, settings, classes, tmp_path):
    learner, (new, truth) = own_learner(name, settings), corpus(classes, seed=1, rows=600)
    learner.check_parameters()
    archive.save(learner.fit(*corpus(classes)), tmp_path / "model")
    probabilities = archive.load(tmp_path / "model").predict_proba(new)
    np.testing.assert_array_equal(probabilities, clone(learner).fit(*corpus(classes)).predict_proba(new))
    recalls = [np.mean(learner.predict(new)[truth == one] == one) for one in learner.classes_]
    confidence = np.mean([probabilities[truth == one].max(axis=1).mean() for one in learner.classes_])
    assert min(recalls) > 0.65 and np.mean(recalls) > 0.8 and abs(confidence - np.mean(recalls)) < 0.08


def test_lists_are_searched_and_a_setting_that_the_data_rule_out_is_passed_over():
    learner = own_learner("sklearn.neighbors.KNeighborsRegressor", {"n_neighbors": [100, 5, 1000], "p": 2})
    with pytest.warns(UserWarning, match="n_neighbors=1000"):
        learner.fit(X, NUMBERS)
    assert learner.setting_ == {"n_neighbors": 5, "p": 2} and learner.curves_[0]["x"] == [5, 100]
    assert main_measure(NUMBERS, learner.predict(X)) > 0.9
    with pytest.raises(InputError, match="KNeighborsRegressor with n_neighbors=1000 fails"):
        learner.set_params(grid={"n_neighbors": 1000}).fit(X, NUMBERS)


def test_class_weights_and_the_seed_reach_the_last_step_of_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(1, bootstrap=False))
    for weighted, share in (True, 1 / 2), (False, 1 / 6):
        forest = ScikitLearner(pipeline, class_weight=weighted, seed=7).fit(X, CLASSES).model_[-1]
        assert forest.estimators_[0].tree_.value[0, 0, 0] == pytest.approx(share) and forest.random_state == 7


def test_a_fold_may_lack_a_class():
    features, labels = corpus(3)
    groups = np.where(labels == "angry", -1, np.arange(len(labels)) // 6)
    assert np.isfinite(own_learner("sklearn.svm.SVC", {}).fit(features, labels, groups=groups).validation_).all()


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("sklearn.svm.NuSvC", {}, "Did you mean 'sklearn.svm.NuSVC'"),
        ("sklearn.trees.DecisionTreeClassifier", {}, "Did you mean 'sklearn.tree.DecisionTreeClassifier'"),
        ("absent.Classifier", {}, "No module named 'absent'"),
        ("sklearn.svm.NuSVC", {"gama": 1}, "Did you mean 'gamma'"),
        ("sklearn.svm.NuSVC", {"kernel": ["rbf", "rfb"]}, "'kernel' parameter"),
        ("sklearn.svm.NuSVC", {"nu": []}, "no setting to try"),
        ("sklearn.svm.SVR", {}, "SVR is no classifier"),
        ("sklearn.decomposition.PCA", {}, "is no learner"),
        ("sklearn.multiclass.OneVsRestClassifier", {}, "missing a required argument: 'estimator'"),
        ("os.getcwd", {}, "is no learner"),
    ],
)
def test_mistakes_are_found_without_training(name, settings, message):
    with pytest.raises(InputError, match=message):
        learner = own_learner(name, settings)
        learner.check_target(numeric=False)
        learner.check_parameters()
