"""A pass means that every output was confirmed, or was set aside by the user."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special
from sklearn.svm import SVC

import matsmo
from matsmo import toolbox
from matsmo.parity import check
from tests.parity.general.files import m, write

x = np.array([0.5, 3.25, 1.0, 7.5])
A = np.array([[4.0, 1, 0.5], [1, 3, 0.2], [0.5, 0.2, 1]])
DECLARING = "y = g({});\nend\nfunction y = g(v)\narguments\nv (1,1) double\nend\ny = v * 2;"
CHAOS = (
    "s = zeros(1, 200); s(1) = 0.2;\nfor t = 2:200, s(t) = 3.8 * s(t - 1) * (1 - s(t - 1)); end\n"
)


def orbit():
    s = [0.2]
    while len(s) < 200:
        s.append(3.8 * (s[-1] - s[-1] ** 2))
    return np.array(s)


def assert_report(report, verdict, words=""):
    assert (report.verdict, words in str(report)) == (verdict, True), str(report)


def script(code, variables, **options):
    return check(write(main_m=code), lambda: variables, **options)


@pytest.mark.parametrize(
    ("body", "port", "verdict", "words"),
    [
        ("tic; y.v = var(x); y.t = toc;", lambda x: {"v": x.var(), "t": 9}, "different", "y.v is"),
        (
            "tic; y = struct('v', max(x), 't', toc);",
            lambda x: {"v": 7.5, "t": 9},
            "identical",
            "(timings): y.t",
        ),
        ("t = cputime; y = [max(x), cputime - t];", lambda x: [7, 9], "different", "y(1) is"),
        ("y = inputParser();", lambda x: {"a": 1}, "undecided", "ignore='y'"),
        ("y.w = x;", lambda x: SVC(), "undecided", "the port's is an object (SVC)"),
        (
            "y = exp(-(1:30) .^ 2 / 9);",
            lambda x: 1 + np.expm1(-(np.r_[1:31] ** 2) / 9),
            "different",
            "",
        ),
        ("y = erfc(x);", lambda x: special.erfc(x), "equivalent", ""),
        (CHAOS + "y = s(s < 0.3);", lambda x: (s := orbit())[s < 0.3], "equivalent", "steered"),
        (CHAOS + "y = s(s < 0.3);", lambda x: (s := orbit())[s < 0.4], "different", "line 4"),
        (CHAOS + "y = mean(s);", lambda x: np.median(orbit()), "different", "line 4"),
        (CHAOS + "y = 1e-20 * s(end);", lambda x: 1.1e-20 * orbit()[-1], "different", "line 4"),
        ("y = 1 - cos(x(1) / 1e3);", lambda x: 2 * np.sin(x[0] / 2e3) ** 2, "equivalent", ""),
        (
            "[y, ~] = eig(x * x' + diag(x));",
            lambda x: -np.linalg.eigh(np.outer(x, x) + np.diag(x))[1],
            "undecided",
            "up_to={'y': 'sign'}",
        ),
        ("y = [x, (1:4)'];", lambda x: np.c_[x, 0:4], "different", "index='y(:,2)'"),
        ("y = [2 2 1 3];", lambda x: [7, 7, 0, 5], "different", "Only the labels differ."),
        ("y = x / 3;", lambda x: np.sort(x) / 3, "different", "Only the order differs."),
        ("y = fzero(@(t) t^3 - 2, 1);", lambda x: 1.25992, "different", "tolerance={'y': 1e-06}"),
    ],
)
def test_functions(body, port, verdict, words):
    assert_report(check(m(body), port, x), verdict, words)


def test_every_output_must_be_returned_or_set_aside():
    file = m("low = min(x); high = max(x);", "[low, high] = f(x)")
    assert_report(check(file, np.min, x), "undecided", "the port has no high")
    assert_report(check(file, np.min, x, ignore=2), "identical", "identical, with ignore=['2']")


def test_a_tie_excuses_only_the_output_that_it_decides():
    body = "sums = [0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1];\n[top, at] = max(sums);\nthird = top / 3;"
    file = m(body, "[at, third] = f()")
    assert_report(check(file, lambda: (2, 0.6 / 3)), "undecided", "a tie in f.m, line 3")
    assert_report(check(file, lambda: (2, 0.6 / 2)), "different", "third is")


@pytest.mark.parametrize(
    ("code", "variables", "verdict", "words"),
    [
        ("v = [1 5]; total = sum(v);", {"v": [1, 5], "sum_": 0}, "undecided", "no total"),
        ("v = [1 5]; disp(sum(v));", {"v": [1, 5]}, "undecided", "only inputs"),
        (
            "v = [1 5]; w = v / 2; s = sum(w); [r, c] = size(v);",
            {"s": 3},
            "identical",
            "(sizes): c and r",
        ),
        ("v = [1 5]; w = v / 2; s = sum(w); w = w + s;", {"s": 3}, "undecided", "no w"),
        (
            "s = 0; for n = 1:3, s = s + n; end",
            {"s": 6, "n": 2},
            "identical",
            "(loop counters): n",
        ),
        (
            "s = 0; for n = 1:3, s = s + n; end; n = s / 2;",
            {"s": 6, "n": 2},
            "different",
            "n is 3.0",
        ),
        ("r = sqrt(2); disp(r); good = r < 5;", {"R": 2.0, "good": True}, "undecided", "no r"),
        ("r = sqrt(2); good = r < 5;", {"R": 2.0, "good": True}, "identical", "port: R"),
        (
            "r = sqrt(4); s = {'r', num2str(r)}; title(s);",
            {"r": 2, "s": "R"},
            "identical",
            "figures",
        ),
        ("r = sqrt(4); x = r * (1:3); plot(x);", {"r": 2}, "identical", "Not compared: figures"),
        ("r = sqrt(4); x = r * (1:3); plot(x);", {"r": 2, "x": [2, 4, 7]}, "different", "x(3)"),
        ("s = 0; for k = 1:5, s = s + 1; end; disp(k);", {"s": 5, "k": 3}, "different", ""),
        (
            "s = 0; for k = 1:5, s = s + 1; disp(k); end;",
            {"s": 5, "k": 4},
            "identical",
            ": printed",
        ),
        ("v = [3 9 4]; [~, k] = max(v); y = v(k);", {"k": 1, "y": 9}, "identical", ""),
        (
            "v = [3 9 4]; k = (v > 3) + 1; y = k > 0;",
            {"k": [0, 1, 1], "y": [1] * 3},
            "different",
            "less throughout.",
        ),
        (
            "M.w = sqrt(2); M.kind = 2 * 3; y = M.w * M.kind > 0;",
            {"M": SVC(), "y": 1},
            "identical",
            "serve",
        ),
        (
            "M.w = sqrt(2); M.kind = 2 * 3; y = 1 + 1;",
            {"M": {"w": 2**0.5}, "y": 2},
            "undecided",
            "M.kind",
        ),
        (
            "M.predictFcn = @(x) x; M.About = 'An export'; M.w = 1 + 1;",
            {"M": {"w": 2}},
            "identical",
            "M.About",
        ),
        (
            "[V, ~] = eig([2 1; 1 3]); d = sum(V(:) .^ 2) > 1;",
            {"V": -np.linalg.eigh([[2, 1], [1, 3]])[1], "d": 1},
            "identical",
            "",
        ),
        (
            "[V, ~] = eig([2 1; 1 3]); s = V(1) > 0;",
            {"s": 0},
            "undecided",
            "signs of eigenvectors",
        ),
        ("t = sqrt(2); r = t / 3;", {"t": 5, "r": 2**0.5 / 3}, "undecided", "only share the name"),
    ],
)
def test_scripts(code, variables, verdict, words):
    assert_report(script(code, variables), verdict, words)


def test_freedoms_allow_what_they_name_and_no_more():
    values, vectors = np.linalg.eigh(A)
    body = "[V, D] = eig(A); y = struct('V', V, 'best', [2, D(2, 2)], 'groups', [1 1 2 3]);"
    body += "y.near = pi;"
    right = {
        "V": vectors[:, [2, 0, 1]] * [1, -1, -1],
        "best": [1, values[1]],
        "groups": [2, 2, 0, 1],
        "near": 3.1416,
    }
    freedoms = {
        "index": "y.best(1)",
        "tolerance": {"y.near": 1e-5},
        "up_to": {"y.V": ["sign", "order"], "y.groups": "labels"},
    }

    def verdict(**changes):
        port, options = (lambda A: right | changes), freedoms | {"answers": "kept"}
        return check(m(body, "y = f(A)"), port, A, **options).verdict

    assert verdict() == "equivalent"
    wrong = {
        "V": vectors * [[1], [1], [-1]] @ np.diag([1, 1, 1.01]),
        "best": [2, values[1]],
        "groups": [2, 2, 2, 1],
        "near": 3.142,
    }
    assert [verdict(**{name: value}) for name, value in wrong.items()] == ["different"] * 4


def test_one_tolerance_for_all_leaves_whole_numbers_exact():
    code = "a = sqrt(2); count = 1000 + 1;"
    assert_report(script(code, {"a": 1.414, "count": 1001}, tolerance=0.01), "equivalent")
    assert_report(
        script(code, {"a": 1.414, "count": 1002}, tolerance=0.01), "different", "count is"
    )


@pytest.mark.parametrize(
    ("body", "value", "verdict", "words"),
    [
        ("y = sum([-2+1i, 1-3i] > 0);", 1, "identical", ""),
        ("z = 1;\ny = [1 1 2] \\ 4;", [0, 0, 2], "undecided", "line 3, this system has no single"),
        ("y = [1 2] / [1 2; 2 4];", [0.2, 0.4], "undecided", "no single solution"),
        ("y = [1; 1] \\ [1; 3];", 2, "equivalent", ""),
        ("y = randg(2);", 1, "undecided", "by another method than MATLAB"),
        ("z = [1 1] \\ 2; y = 1;", 1, "identical", ""),
        ('s = "word";\ny = length(s);', 1, "identical", ""),
        ("s = '猫';\ny = length(s);", 1, "undecided", "line 3, MATLAB counts a Chinese"),
        ("y = find(0:0.1:1 == 0.7);", 8, "identical", ""),
        ("y = sum([1 2; 3 4], [1 2]);", [4, 6], "different", ""),
        ('y = numel(["a", "bc"]); fprintf("%d", numel("abc"));', 2, "identical", ""),
        (DECLARING.format("int8(100)"), 200, "identical", ""),
        (DECLARING.format(100), 200, "identical", ""),
    ],
)
def test_where_octave_is_not_matlab(body, value, verdict, words):
    report = check(m(body), lambda x: value, 0)
    assert (report.verdict == verdict) or (verdict, report.verdict) == (
        "equivalent",
        "identical",
    ), str(report)
    assert words in str(report)
    assert " in MATLAB and " not in str(report)


def test_the_line_is_found_past_indices_and_in_nested_functions():
    def port(x):
        total = 0
        for first in (0, 2):
            part = x[first : first + 2].sum() / 7
            total += part / 5
        return total

    body = """firsts = [1, 3]; y = 0;
        for first = firsts, take(x(first:first + 1)); end
        function take(pair)
            part = sum(pair) / 7;
            y = y + part / 3;
        end"""
    assert check(m(body), port, x).as_dict()["first_difference"]["line"] == 6


class TestAgainstWhatMatlabSaved:
    CODE = "v = [1 2 6];\nmiddle = mean(v);\nwidth = std(v);\ntic; seconds = toc;"
    RIGHT = {"v": (1, 2, 6), "middle": 3, "width": 7**0.5 * (1 + 1e-15), "seconds": 1}  # noqa: RUF012

    @pytest.fixture(autouse=True)
    def saved(self):
        matsmo.save("saved.mat", v=[1, 2, 6], middle=3, width=7**0.5, seconds=0.5)

    def test_it_needs_no_octave(self, monkeypatch):
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "nothing")
        assert_report(
            script(self.CODE, self.RIGHT, against="saved.mat"), "equivalent", "was not run"
        )
        wrong = script(self.CODE, self.RIGHT | {"width": 2.16}, against="saved.mat")
        assert_report(wrong, "different", "in saved.mat and 2.16 in the port")
        assert_report(
            script(self.CODE, {"middle": 3}, against="saved.mat"), "undecided", "no width"
        )

    def test_an_output_that_was_not_saved_is_not_confirmed(self, monkeypatch):
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "nothing")
        file = m("middle = mean(x); top = max(x);", "[middle, top] = f(x)")
        report = check(file, lambda x: (3, 6), [1, 2, 6], against="saved.mat")
        assert_report(report, "undecided", "top is not confirmed: MATLAB did not save")

    def test_a_variable_that_was_not_saved_is_not_passed_over(self, monkeypatch):
        code, port = self.CODE + "more = 3 * middle;", self.RIGHT | {"more": 12}
        assert_report(script(code, port, against="saved.mat"), "different", "more is 9")
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "nothing")
        assert_report(script(code, port, against="saved.mat"), "undecided", "did not save")

    @pytest.mark.parametrize(("has_a_tie", "verdict"), [(True, "equivalent"), (False, "different")])
    def test_a_fit_has_leeway_only_after_a_near_tie(self, monkeypatch, has_a_tie, verdict):
        X, y = np.c_[x, x**2], np.array([1, 1, 2, 2])
        options = {"KKTTolerance": 1e-3} if has_a_tie else {}  # which no saved model confirms

        def port():
            return {"score": toolbox.predict(toolbox.fitcsvm(X, y, **options), X)[1]}

        matsmo.save("saved.mat", score=port()["score"] * 1.001)
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "nothing")
        original = write(main_m="load data; [~, score] = predict(fitcsvm(X, y), X);")
        assert_report(check(original, port, against="saved.mat"), verdict)

    def test_against_the_workspace_of_a_run(self):
        original = write(main_m="a = [1; 2] / 3; T = table(a); part = cvpartition(4, 'LeaveOut');")
        matsmo.run(original, output="results")
        port = "import pandas as pd\nfrom matsmo.toolbox import cvpartition\na = [1 / 3, 2 / 3]\n"
        port += "T = pd.DataFrame({'a': a})\npart = cvpartition(4, 'LeaveOut')"
        report = check(original, write(main_py=port), against="results/workspace")
        assert_report(report, "identical")
        with pytest.raises(matsmo.InputError, match=r"is no \.mat file"):
            check(original, "main.py", against=original)

    def test_octave_finds_the_line(self):
        report = script(self.CODE, self.RIGHT | {"width": 2.16}, against="saved.mat")
        assert_report(report, "different", "main.m gives MATLAB's numbers")
        assert report.as_dict()["first_difference"]["line"] == 3

    def test_matlab_is_believed_where_octave_differs(self):
        code = self.CODE.replace("std(v)", "std(v, 1)")
        assert_report(
            script(code, self.RIGHT, against="saved.mat"), "equivalent", "not give MATLAB's width"
        )
        octaves = self.RIGHT | {"width": np.std([1, 2, 6])}
        assert_report(script(code, octaves, against="saved.mat"), "different")

    def test_chaos_needs_octave_to_be_settled(self, monkeypatch):
        matsmo.save("saved.mat", **matsmo.run(write(main_m=CHAOS)))
        assert check("main.m", lambda: {"s": orbit()}, against="saved.mat").verdict == "equivalent"
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "nothing")
        assert (
            check("main.m", lambda: {"s": orbit()}, against=Path("saved.mat")).verdict
            == "undecided"
        )
