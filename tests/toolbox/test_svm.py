"""The arguments and options of fitcsvm and its family."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import svm

import matsmo
from matsmo import toolbox as tb
from matsmo.files.formats.values import char_rows

random = np.random.default_rng(0)
y = np.arange(90) % 3
X = random.normal(size=(90, 3)) * [1, 2, 5] + y[:, None]
NAMES = np.array(["ant", "bee", "猫"], object)[y]
TWO = y > 0


def test_the_published_diabetes_run(shared):
    table = tb.table2array(tb.readtable(shared / "published/diabetes_dataset.csv"))
    tb.rng(0)
    tb.rand(3072, 1)
    part = tb.cvpartition(table[:, -1], "HoldOut", 0.3)
    train, held = table[tb.training(part)], table[tb.test(part)]
    Z, mu, sigma = tb.zscore(train[:, :-1], nout=3)
    label, _ = tb.predict(
        tb.fitcsvm(Z, train[:, -1], "KernelFunction", "rbf"), (held[:, :-1] - mu) / sigma
    )
    assert tb.confusionmat(held[:, -1], label, nout=1).tolist() == [[136, 14], [52, 28]]


@pytest.mark.parametrize("optimum", [{"Solver": "L1QP"}, {"DeltaGradientTolerance": 1e-7}])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "polynomial"])
def test_scale_prior_cost_and_weights_pose_the_documented_problem(kernel, optimum):
    weights = random.uniform(0.5, 2, 90)
    Mdl = tb.fitcsvm(
        X,
        TWO,
        "kernelf",
        kernel,
        "KernelScale",
        4,
        "Prior",
        [1, 3],
        "Cost",
        [[0, 2], [1, 0]],
        Weights=weights,
        **optimum,
    )
    shares = weights * np.where(TWO, 3 / weights[TWO].sum(), 2 / weights[~TWO].sum())
    peer = svm.SVC(kernel=kernel.replace("nomial", ""), gamma=1, coef0=1, tol=1e-8)
    peer.fit(X / 4, TWO, 90 * shares / shares.sum())
    np.testing.assert_allclose(
        tb.predict(Mdl, X)[1][:, 1], peer.decision_function(X / 4), atol=1e-3
    )
    np.testing.assert_allclose(
        Mdl.Alpha, np.abs(peer.dual_coef_[0][peer.support_.argsort()]), atol=1e-3
    )
    if kernel == "linear":
        np.testing.assert_allclose(Mdl.Beta, peer.coef_[0], atol=1e-4)


def test_gaps_are_left_out_and_predicted_as_the_commonest():
    holed, labels = X.copy(), TWO.astype(float)
    holed[0, 1] = labels[1] = np.nan
    Mdl = tb.fitcsvm(holed, labels)
    without = tb.fitcsvm(X[2:], TWO[2:])
    assert (Mdl.Bias, tb.resubLoss(Mdl)) == (without.Bias, tb.resubLoss(without))
    assert Mdl.IsSupportVector.tolist() == [False, *without.IsSupportVector]
    assert tb.kfoldLoss(tb.crossval(Mdl, CVPartition=tb.cvpartition(89, KFold=3))) < 0.5
    label, score = tb.predict(Mdl, holed[:1])
    assert (label.tolist(), np.isnan(score).all()) == ([1], True)


def test_tables_formulas_and_text():
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(
        size=np.where(X[:, 0] > 1, "L", "S"), kind=NAMES
    )
    by_name, by_formula = tb.fitcecoc(table, "kind"), tb.fitcecoc(table, "kind ~ a + c")
    coded = np.column_stack([X, X[:, 0] > 1, X[:, 0] <= 1])
    assert (
        tb.predict(by_name, table.iloc[:, ::-1])[1] == tb.resubPredict(tb.fitcecoc(coded, NAMES))[1]
    ).all()
    assert tb.loss(by_formula, table) == pytest.approx(tb.resubLoss(tb.fitcecoc(X[:, ::2], NAMES)))


def test_loss_weighs_each_class_by_its_prior():
    Mdl, rows = tb.fitcsvm(X, TWO), np.r_[0:90:3, 1, 2, 4]
    wrong = tb.predict(Mdl, X[rows])[0] != TWO[rows]
    assert tb.loss(Mdl, X[rows], TWO[rows]) == pytest.approx(
        wrong[:30].mean() / 3 + wrong[30:].mean() * 2 / 3
    )


@pytest.mark.parametrize(
    ("fit", "Y"), [("fitcsvm", TWO), ("fitcecoc", NAMES), ("fitrsvm", X[:, 0] + y)]
)
def test_cross_validation_is_a_fit_for_each_fold(fit, Y):
    fit, is_value = getattr(tb, fit), Y.dtype == float
    if fit is not tb.fitcecoc:  # a fold's weights have other last bits, which move where SMO stops
        fit = partial(fit, Solver="L1QP")
    tb.rng(3)
    CVMdl = pickle.loads(pickle.dumps(tb.crossval(fit(X, Y), "KFold", 3)))
    tb.rng(3)
    part, predicted = tb.cvpartition(90 if is_value else Y, "KFold", 3), Y.copy()
    own = {"Epsilon": CVMdl.Trained[0].Epsilon} if is_value else {}
    for k in (1, 2, 3):
        fold = fit(X[part.training(k)], Y[part.training(k)], **own)
        predicted[part.test(k)] = tb.predict(fold, X[part.test(k)], nout=1)
    errors = (predicted - Y) ** 2 if is_value else predicted != Y
    assert tb.kfoldLoss(CVMdl) == pytest.approx(errors.mean())
    assert tb.kfoldLoss(fit(X, Y, CVPartition=part, **own), Mode="individual").mean() == (
        pytest.approx(errors.mean())
    )
    assert tb.kfoldPredict(CVMdl, nout=1).tolist() == pytest.approx(predicted.tolist(), abs=1e-6)


def test_one_against_all_converts_to_a_model(tmp_path):
    Mdl = tb.fitcecoc(X, NAMES, Coding="onevsall", Learners=tb.templateSVM(Standardize=True))
    assert Mdl.CodingMatrix.tolist() == [[1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
    alone = tb.fitcsvm(X, y == 2, Standardize=1)
    assert Mdl.BinaryLearners[2].Bias == pytest.approx(alone.Bias, abs=1e-3)
    matsmo.Model.from_estimator(Mdl).save(tmp_path / "m.mat")
    assert (matsmo.Model.load(tmp_path / "m.mat").predict(X) == tb.predict(Mdl, X)[0]).all()
    assert "BinaryLearners: [3x1]" in repr(Mdl)


def test_a_name_that_no_row_has_is_dropped_with_a_warning():
    with pytest.warns(UserWarning, match="gets no column of scores"):
        Mdl = tb.fitcecoc(X, y, ClassNames=[2, 5, 1, 0])
    assert Mdl.ClassNames.tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"OptimizeHyperparameters": "auto", "KFold": 5}, "give the folds in"),
        ({"OptimizeHyperparameters": "Nu"}, "A name to optimise"),
        ({"Solver": "ISDA"}, "another problem"),
        ({"KernelFunction": "mysigmoid"}, "mysigmoid is not supported"),
        ({"OutlierFraction": 0.05}, "OutlierFraction"),
        ({"Kernell": "rbf"}, "no option 'Kernell'"),
        ({"ClassNames": [0, 7]}, "ClassNames has 0 and 7"),
        ({"KFold": 5, "Holdout": 0.2}, "only one of"),
        ({"ClassNames": [1], "KernelFunction": "linear"}, "Y has one class"),
    ],
)
def test_what_is_not_honoured_is_refused_by_name(options, message):
    with pytest.raises(matsmo.InputError, match=message):
        tb.fitcsvm(X, TWO * 1, **options)


def test_predictions_have_the_shape_of_the_labels():
    for Y in (y, y[:, None]):
        assert (
            tb.predict(tb.fitcecoc(X, Y), X)[0].shape
            == tb.resubPredict(tb.fitrsvm(X, Y)).shape
            == Y.shape
        )
    with pytest.raises(matsmo.InputError, match="Unpack them"):
        tb.confusionmat(y, tb.resubPredict(tb.fitcecoc(X, y)))


def test_categorical_labels_give_categorical_predictions():
    labels = tb.categorical(y, [2, 1, 0, 7], ["z", "y", "x", "unused"])
    Mdl = tb.fitcecoc(X, labels)
    predicted = tb.resubPredict(Mdl, nout=1)
    assert list(predicted.categories) == ["z", "y", "x", "unused"]
    assert list(Mdl.ClassNames) == ["z", "y", "x"]
    assert (2 - predicted.codes == tb.resubPredict(tb.fitcecoc(X, y), nout=1)).all()


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_one_class_has_libsvms_alphas_and_matlabs_bias(kernel):
    own = {"KernelFunction": "polynomial"} if kernel == "poly" else {}
    own["DeltaGradientTolerance"] = 1e-6
    Mdl = tb.fitcsvm(X, np.full(90, 4), Nu=0.3, OutlierFraction=0.1, KernelScale=4, **own)
    peer = svm.OneClassSVM(kernel=kernel, gamma=1 / 16, coef0=1, nu=0.3, tol=1e-9)
    sums = peer.fit(X).score_samples(X)
    labels, scores = tb.predict(Mdl, X)
    assert scores[:, 0] == pytest.approx(sums - np.sort(sums)[8:10].mean(), abs=1e-4)
    assert (Mdl.Alpha.sum(), set(labels)) == (pytest.approx(27), {4})
    assert tb.kfoldPredict(tb.crossval(Mdl, KFold=3))[1].shape == (90, 1)


def test_an_ordinal_predictor_is_refused_rather_than_coded_another_way():
    table = pd.DataFrame({"size": tb.categorical(y, Ordinal=True), "x": X[:, 0]})
    with pytest.raises(matsmo.InputError, match="size is an ordinal predictor"):
        tb.fitcsvm(table, TWO)


def test_the_learners_for_labels_in_a_char_matrix_have_signs():
    Mdl = tb.fitcecoc(X, char_rows(["a", "b", "c"] * 30))
    assert Mdl.ClassNames.tolist() == ["a", "b", "c"]
    assert Mdl.BinaryLearners[0].ClassNames.tolist() == [-1, 1]
