"""LIBSVM's MATLAB interface. The numbers are LIBSVM's, in every bit."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from matsmo.base import checks
from matsmo.base.checks import Floats, Matrix
from matsmo.base.errors import InputError
from matsmo.base.matrices import compressed
from matsmo.kernels.dots import dense_if_cheap
from matsmo.port.libsvm import votes
from matsmo.port.libsvm.folds import GENERATORS, by_class
from matsmo.port.libsvm.kernels import Kernel
from matsmo.port.libsvm.options import (
    C_SVC,
    NU_SVC,
    NU_SVR,
    ONE_CLASS,
    PRECOMPUTED,
    PREDICTION_FLAGS,
    TRAINING_FLAGS,
    Options,
    parse,
)
from matsmo.port.libsvm.prediction import Model, decision_values, predictions, regression_scores
from matsmo.port.libsvm.solver import Solver
from matsmo.port.libsvm.training import Fit, Trainer
from matsmo.port.points import as_rows
from matsmo.port.working import working
from matsmo.toolbox.calling import Struct, outputs
from matsmo.toolbox.catalogue import matlab


@matlab(iterates=True, also="libsvmtrain")
def svmtrain(
    label: Any, data: Any, options: Any = "", *more: Any, shuffle: str = "windows"
) -> Struct | float:
    """Trains a model. With -v it gives the cross-validated accuracy in percent, or the MSE.

    >>> model = svmtrain([1, 1, -1, -1], [[2.0], [1.0], [-1.0], [-3.0]], "-t 0 -q")
    >>> model.sv_coef.ravel().tolist(), model.sv_indices.ravel().tolist()
    ([0.5, -0.5], [2.0, 3.0])

    Parameters
    ----------
    label, data
        A number for each row, and the rows, dense or sparse. With the data first, this is MATLAB's
        own svmtrain(data, group, ...), whose options `svmclassify` lists.
    options : ""
        LIBSVM's flags, in one string. Each is given here with its default.
        -s 0      0 C-SVC, 1 nu-SVC, 2 one class, 3 epsilon-SVR, 4 nu-SVR
        -t 2      the kernel: 0 linear, 1 polynomial, 2 Gaussian, 3 sigmoid, 4 precomputed
        -g 0      its gamma, where 0 stands for 1 / features
        -d 3      its degree
        -r 0      its coef0
        -c 1      the cost C
        -w1 1     a factor on C for the class 1, and likewise for others
        -n 0.5    nu
        -p 0.1    the error that costs an epsilon-SVR nothing
        -e 0.001  the tolerance
        -m 100    megabytes for kernel values
        -h 1      whether to shrink
        -b 0      whether to learn probabilities
        -v k      cross-validate on k folds, and give no model
        -q        print no summary
    shuffle : "windows"
        Whose rand() makes the folds of -v and -b 1. "glibc" is Linux's.
    """
    has_matrix_first = np.ndim(label) == 2 and min(np.shape(label)) > 1
    if more or has_matrix_first:
        pairs = (options, *more) if more else ()
        if isinstance(options, str) and (options.lstrip()[:1] == "-" or bool(options) > bool(more)):
            raise InputError(
                "LIBSVM's svmtrain takes the labels, then the data, and then all its options in "
                "one string."
            )
        from matsmo.toolbox import removed

        return removed.train(label, data, pairs)
    chosen = parse(_text(options), "svmtrain", TRAINING_FLAGS)
    generator = checks.one_of(shuffle, GENERATORS, "shuffle")
    X = _data(dense_if_cheap(data) if chosen.folds else data, chosen.kernel_type)
    y = checks.vector(label, "label", X.shape)
    _check_training(y, X, chosen)
    gamma = chosen.gamma or 1 / X.shape[1]
    kernel = Kernel(chosen.kernel_type, chosen.degree, gamma, chosen.coef0)
    with working("svmtrain", len(y) ** 2 * (X.shape[1] + 20)) as (team, pause):
        solver = Solver(kernel, as_rows(X)[0], chosen, team, pause)
        if chosen.folds and votes.suits(chosen, y, X):
            guess, converged = votes.cross_validate(y, solver, generator)
            result: Any = _cross_validated(guess, y, chosen)
        else:
            trainer = Trainer(y, solver, generator)
            if chosen.folds:
                result = _cross_validated(trainer.cross_validate(), y, chosen)
            else:
                model, fits = trainer.train()
                result = _as_struct(model, X)
                _report(model, fits, chosen)
            converged = trainer.converged
    if not converged:
        print("WARNING: reaching max number of iterations. Scale the data, or lower -c.")
    return result


@matlab(also="libsvmpredict")
def svmpredict(label: Any, data: Any, model: Any, options: Any = "", *, nout: int = 3) -> Any:
    """The predictions; [accuracy, MSE, squared correlation]; and the decision values.

    >>> model = svmtrain([1, 1, -1, -1], [[2.0], [1.0], [-1.0], [-3.0]], "-t 0 -q")
    >>> guess, accuracy, decision = svmpredict([1, -1], [[0.5], [-2.0]], model)
    Accuracy = 100% (2/2) (classification)
    >>> decision.ravel().tolist()
    [0.5, -2.0]

    Parameters
    ----------
    label, data
        The true labels, or any numbers where they are not known; and the rows.
    model
        What `svmtrain` returned.
    options : ""
        With "-b 1" the third output has the probabilities, in the order of `model.Label`. "-q"
        prints nothing.
    nout : 3
        Without the third output, a classifier is quicker.
    """
    chosen = parse(_text(options), "svmpredict", PREDICTION_FLAGS)
    if np.size(label) == 1 and np.ndim(data) == 1:  # X[i] is one row, and not one feature
        data = np.reshape(data, (1, -1))
    trained, X = _from_struct(model, data)
    y = checks.one_per_row(checks.real_array(label, "label"), "label", X.shape)  # NaN is harmless
    if chosen.probability and not (len(trained.prob_a) or len(trained.marks)):
        raise InputError(
            "The model has no probabilities: train it with '-b 1' too, on two classes or more."
        )
    rows = as_rows(X, trained.rows)
    trained = trained._replace(rows=rows[1])
    with working("svmpredict", len(y) * len(trained.support) * (X.shape[1] + 20)) as work:
        signs_only = nout < 3 and trained.svm_type <= ONE_CLASS and not chosen.probability
        decisions = decision_values(
            trained, rows[0], np.arange(len(y)), *work, signs_only=signs_only
        )
        guess, values = predictions(trained, decisions, bool(chosen.probability))
        right = np.count_nonzero(guess == y)
        scores = np.array([np.float64(right) / len(y) * 100, *regression_scores(guess, y)])
    if np.shape(label) == (len(y), 1):  # or guess == label would broadcast to a matrix
        guess = guess[:, None]
    is_regression = trained.svm_type > ONE_CLASS
    if is_regression and chosen.probability:
        values = np.empty((0, 0))
    if chosen.quiet:
        return outputs(nout, guess, scores, values)
    if is_regression and chosen.probability:
        print(
            "Prob. model for test data: target value = predicted value + z,\n"
            f"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={trained.prob_a[0]:g}"
        )
    if is_regression:
        print(f"Mean squared error = {scores[1]:g} (regression)")
        print(f"Squared correlation coefficient = {scores[2]:g} (regression)")
    else:
        print(f"Accuracy = {scores[0]:g}% ({right}/{len(y)}) (classification)")
    return outputs(nout, guess, scores, values)


libsvmtrain, libsvmpredict = svmtrain, svmpredict


@matlab(file="read")
def libsvmread(filename: str | PathLike[str], *, nout: int = 2) -> Any:
    """The labels and the sparse data in `filename`, which is LIBSVM's text. `nout=1` gives one."""
    from matsmo.files.formats.libsvm import read_libsvm

    try:
        found = read_libsvm(Path(filename).read_text("utf-8-sig", "replace"))[0]
    except OSError as error:
        raise InputError(f"Cannot read {filename}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{filename} is not in LIBSVM's format: {error}.") from None
    return outputs(nout, found["y"].ravel(), found["X"])


@matlab(file="write")
def libsvmwrite(filename: str | PathLike[str], label: Any, data: Any) -> None:
    """Writes `filename` as LIBSVM does: each `label` with 17 digits, and the `data` with 6."""
    from matsmo.files.writing import replacing

    X = compressed(checks.matrix(data, keep_sparse=True))
    y = checks.vector(label, "label", X.shape)
    X.eliminate_zeros()
    with replacing(Path(filename)) as file:
        for row, target in enumerate(y):
            own = slice(X.indptr[row], X.indptr[row + 1])
            entries = zip(X.indices[own].tolist(), X.data[own].tolist(), strict=True)
            line = "".join(f" {feature + 1}:{value:g}" for feature, value in entries)
            file.write(f"{target:.17g}{line}\n".encode())


def _text(options: Any) -> str:
    if isinstance(options, str):
        return options
    if options is None or np.size(options) == 0:
        return ""
    raise InputError(f"The options must be one string, such as '-c 2 -g 0.5', not {options!r}.")


def _data(data: Any, kernel_type: int) -> Matrix:
    return checks.matrix(data, keep_sparse=kernel_type != PRECOMPUTED)


def _check_training(y: Floats, X: Matrix, options: Options) -> None:
    if not len(y):
        raise InputError("data has no rows.")
    if options.kernel_type == PRECOMPUTED and not checks.counts_to(X[:, 0], X.shape[1] - 1):
        raise InputError(
            "With -t 4, the first column of data must number the rows from 1, and the kernel "
            "matrix must follow it: pass [(1:n)', K], or np.column_stack([range(1, n + 1), K])."
        )
    if options.svm_type == NU_SVR and math.isinf(options.C):
        raise InputError("With -s 4, -c must be finite.")
    if options.svm_type >= ONE_CLASS:
        return
    if len(odd := y[(y != np.floor(y)) | (np.abs(y) >= 2**31)]):
        raise InputError(
            f"label holds {odd[0]:.15g}, but a class must be a whole number below 2^31. For "
            "regression add '-s 3'; otherwise number the classes 1, 2, 3 and so on."
        )
    if options.svm_type == NU_SVC:
        sizes = sorted(map(len, by_class(y, np.arange(len(y))).values()))
        if len(sizes) > 1 and options.nu * (sizes[0] + sizes[-1]) / 2 > sizes[0]:
            most = math.floor(2e4 * sizes[0] / (sizes[0] + sizes[-1])) / 1e4
            raise InputError(
                f"-n {options.nu:g} is infeasible for classes of {sizes[0]:,} and {sizes[-1]:,} "
                f"rows: use at most -n {most:g}."
            )


def _cross_validated(guess: Floats, y: Floats, options: Options) -> float:
    if options.svm_type > ONE_CLASS:
        error, correlation = regression_scores(guess, y)
        print(f"Cross Validation Mean squared error = {error:g}")
        print(f"Cross Validation Squared correlation coefficient = {correlation:g}")
        return error
    accuracy = 100 * int(np.count_nonzero(guess == y)) / len(y)
    print(f"Cross Validation Accuracy = {accuracy:g}%")
    return accuracy


def _report(model: Model, fits: list[Fit], options: Options) -> None:
    """LIBSVM's summary of each fit."""
    if len(model.labels) == 1:
        print("WARNING: training data in only one class. Every prediction will be that class.")
    for label, _ in options.weights if model.svm_type == C_SVC else ():
        if label not in model.labels:
            print(f"WARNING: class label {label} specified in weight is not found")
    if options.probability and model.svm_type == ONE_CLASS and not len(model.marks):
        print("WARNING: too few rows lie inside or outside the boundary for probabilities.")
    if not np.isfinite(model.rho).all():
        print("WARNING: the model's rho is not finite. With -s 1 or -s 2, try another -n.")
    if options.quiet:
        return
    for fit in fits:
        solution, bounds, sizes = fit.solution, fit.problem.bounds, np.abs(fit.coef)
        objective, limits = solution.objective, np.where(fit.coef > 0, *bounds)
        print(f"optimization finished, #iter = {solution.iterations}")
        if model.svm_type == NU_SVC:
            C = np.divide(1, solution.margin)
            objective, limits = objective * C * C, limits * C
            print(f"C = {C:f}")
        elif model.svm_type == NU_SVR:
            print(f"epsilon = {-solution.margin:f}")
        elif model.svm_type != ONE_CLASS and bounds[0] == bounds[1]:
            print(f"nu = {sizes.sum() / (bounds[0] * len(sizes)):f}")
        print(f"obj = {objective:f}, rho = {fit.rho:f}")
        print(f"nSV = {(sizes > 0).sum()}, nBSV = {((sizes > 0) & (sizes >= limits)).sum()}")
    if len(model.labels):
        print(f"Total nSV = {len(model.support)}")


def _as_struct(model: Model, X: Matrix) -> Struct:
    def column(values: Any) -> Floats:
        return np.array(values, np.float64)[:, None] if len(values) else np.empty((0, 0))

    vectors = X[model.support, :1] if model.kernel.kind == PRECOMPUTED else X[model.support]
    # The field came with LIBSVM 3.31, and the versions before it refuse a struct that has it.
    marks = {"Prob_density_marks": column(model.marks)} if len(model.marks) else {}
    return Struct(
        Parameters=column([model.svm_type, *model.kernel]),
        nr_class=float(len(model.labels) or 2),
        totalSV=float(len(model.support)),
        rho=column(model.rho),
        Label=column(model.labels),
        sv_indices=model.support.reshape(-1, 1) + 1.0,
        ProbA=column(model.prob_a),
        ProbB=column(model.prob_b),
        **marks,
        nSV=column(model.sizes if len(model.labels) else []),
        sv_coef=model.coef,
        SVs=compressed(vectors),
    )


def _from_struct(struct: Any, data: Any) -> tuple[Model, Matrix]:
    """Compiled code trusts the model's sizes, so each is checked here."""
    if isinstance(struct, Mapping) and "GroupNames" in struct:
        raise InputError(
            "svmtrain got the data first, so this is the struct of MATLAB's own svmtrain, which "
            "svmclassify takes. For LIBSVM's model, call svmtrain(label, data)."
        )
    if not isinstance(struct, Mapping) or "Parameters" not in struct:
        raise InputError(
            "model must be the struct that svmtrain returns. With -v it returns only a score, so "
            "train once more without -v."
        )

    def field(name: str, *counts: int) -> Floats:
        values = checks.real_array(struct.get(name, ()), f"model.{name}").ravel()
        if len(values) not in counts:
            raise InputError(
                f"model.{name} has {len(values):,} values, and the other fields call for "
                f"{counts[0]:,}: pass the struct as svmtrain returned it."
            )
        return values

    svm_type, kind, degree, gamma, coef0 = field("Parameters", 5).tolist()
    classes, count = field("nr_class", 1)[0], field("totalSV", 1)[0]
    whole = np.array([svm_type, kind, degree, count])
    if not checks.counts_to(np.append(whole + 1, classes), 2**31) or max(svm_type, kind) > 4:
        raise InputError("model.Parameters, nr_class or totalSV is not as svmtrain makes it.")
    is_classifier = svm_type < ONE_CLASS
    classes, count = int(classes) if is_classifier else 2, int(count)
    pairs, X = classes * (classes - 1) // 2, _data(data, int(kind))
    sizes = field("nSV", classes) if is_classifier else np.array([count])
    vectors = _data(struct.get("SVs", ()) if count else np.empty((0, 1)), int(kind))
    if not (checks.counts_to(sizes + 1, count + 1) and sizes.sum() == count == vectors.shape[0]):
        raise InputError("model.nSV, totalSV and SVs do not agree on the support vectors.")
    if kind == PRECOMPUTED and not checks.counts_to(vectors[:, 0], X.shape[1] - 1):
        raise InputError(
            "The model has a precomputed kernel, so data needs a first column of any numbers, and "
            "then a column for each training row."
        )
    model = Model(
        int(svm_type),
        Kernel(int(kind), int(degree), gamma, coef0),
        vectors,
        np.arange(count),
        sizes.astype(np.int64),
        field("sv_coef", count * (classes - 1)).reshape(count, classes - 1),
        field("rho", pairs),
        field("Label", classes) if is_classifier else np.empty(0),
        prob_a := field("ProbA", pairs, 0),
        field("ProbB", len(prob_a)) if is_classifier else np.empty(0),
        field("Prob_density_marks", 10, 0),
    )
    return model, X
