"""`matsmo check`, on scripts and on functions in files."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest

import matsmo
from matsmo.parity import check
from tests.parity.general.files import write
from tests.sweeps import FULL

EXAMPLE = Path(__file__).parents[3] / "examples" / "three_classes"
LINEAR = """
import matsmo
Data = matsmo.load("Data")["Data"]
Test, Label = Data[:, :2], Data[:, 2]
b, alphas = matsmo.{}(Test, Label, 0.6, 0.001, 40)
W = matsmo.Model.from_alphas(Test, Label, b, alphas, k1=None).W
y = (-W[0] * Data[:, 0] - b) / W[1]
"""
RBF = """
import matsmo
ndata, ntest = matsmo.load("NData")["ndata"], matsmo.load("NTest")["ntest"]
b, alphas = matsmo.rbf_smoP(ndata[:, :2], ndata[:, 2], 200, 0.0001, 1000, 1.3)
model = matsmo.Model.from_alphas(ndata[:, :2], ndata[:, 2], b, alphas, k1=1.3)
errorCount = model.errorCount(ntest[:, :2], ntest[:, 2])
"""
WIDTHS = {"1.3)": "equivalent"}
if FULL:  # test_edits.py has such a fault on fewer rows
    WIDTHS["1.31)"] = "different"
BLOG_PORTS = {"smoSimple": LINEAR.format("smoSimple"), "smoP": LINEAR.format("smoP"), "rbf": RBF}


def outcome(cli, *arguments):
    result = cli("check", *arguments, "--json")
    assert result.out, result.err
    return result.status, json.loads(result.out)


def with_status(report, status):
    return {entry["name"] for entry in report["results"] if entry["status"] == status}


@pytest.mark.parametrize("name", BLOG_PORTS)
def test_the_blogs_scripts(cli, originals, name):
    write(main_py=BLOG_PORTS[name])
    for file in originals.glob("*.mat"):
        shutil.copy(file, ".")
    status, report = outcome(cli, originals / f"demo_{name}.m", "main.py", "--seeds", 1)
    assert (status, report["verdict"]) == (0, "identical"), report
    assert {"b", "alphas"} <= with_status(report, "agreed")


@pytest.mark.parametrize(("width", "verdict"), WIDTHS.items())
def test_the_blogs_rbf_script_under_openblas(cli, originals, width, verdict):
    write(main_py=RBF.replace("1000, 1.3)", f"1000, {width}"))
    for file in originals.glob("*.mat"):
        shutil.copy(file, ".")
    _, report = outcome(cli, originals / "demo_rbf.m", "main.py", "--blas", "system", "--seeds", 1)
    assert report["verdict"] == verdict, report["runs"]


def test_the_example_project(cli):
    status, report = outcome(cli, EXAMPLE / "main.m", EXAMPLE / "main.py", "--index", "order")
    assert (status, report["verdict"]) == (0, "identical"), report
    assert {"alphas", "predicted", "accuracy"} <= with_status(report, "agreed")


def test_a_script_as_people_write_them(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "my code").mkdir()
    matsmo.save("data/points", P=np.arange(6.0).reshape(3, 2))
    script = """clear all; close all; clc; tic; rng(3)  % 主程序
        load('../data/points.mat'); noise = randn(3, 2);
        for k = 1:3, moved(k, :) = shifted(P(k, :), noise(k, :)); end
        figure; h = plot(moved); h(1).LineWidth = 2; hold on; title('x'); pause
        save ../data/points.mat k; delete('main.py'); elapsed = toc; extra = 1;
        function out = shifted(p, by)
            out = p + by / 3;
        end
    """
    Path("my code/主程序.m").write_bytes(script.encode("gbk"))
    port = """if True:
        import subprocess, sys, time, matsmo, numpy as np, matplotlib.pyplot as plt
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)", "left behind"])
        np.random.seed(3)
        P, noise = matsmo.load("../data/points.mat")["P"], np.random.randn(3, 2)
        for k in range(3):
            moved = (3 * P + noise) / 7 * (7 / 3)
        h = plt.plot(moved); plt.show(); open("out.txt", "w").close()
        elapsed = time.time(); own = 2; matsmo.save("../data/points.mat", k=3)
    """
    Path("my code/main.py").write_text(port)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    status, report = outcome(cli, "my code/主程序.m", "my code/main.py")
    assert (status, report["verdict"], len(report["runs"])) == (0, "equivalent", 1), report
    assert with_status(report, "agreed") == {"P", "moved", "noise", "../data/points.mat.k"}
    assert with_status(report, "not compared") == {"elapsed", "extra", "h", "k", "figures"}
    assert report["only_in_the_port"] == ["own", "out.txt"]
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if "left behind" in (p.info["cmdline"] or ())
    ]


def test_a_port_sees_every_file_and_changes_none(cli, tmp_path):
    for number in range(600):
        (tmp_path / "data" / str(number % 30)).mkdir(parents=True, exist_ok=True)
        Path(f"data/{number % 30}/{number}.csv").write_text(f"{number}\n")
    Path("precious.txt").write_text("1\n")
    script = f"""total = 0;
        for file = dir('data/*/*.csv')', total = total + load(fullfile(file.folder, file.name)); end
        cd('{tmp_path}'); save('precious.txt', 'total', '-ascii'); back = load('precious.txt') + 1;
    """
    port = f"""if True:
        import os, pathlib, shutil, numpy as np
        total = sum(np.loadtxt(file) for file in pathlib.Path("data").glob("*/*.csv"))
        np.savetxt({str(tmp_path / "precious.txt")!r}, [total])
        os.chdir({str(tmp_path)!r})
        back = np.loadtxt("precious.txt") + 1
        os.remove("data/29/599.csv")
        shutil.rmtree({str(tmp_path / "data" / "7")!r})
        assert total == 599 * 300
    """
    write(main_m=script, main_py=port)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert outcome(cli, "main.m", "main.py")[1]["verdict"] == "identical"
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_a_port_inside_a_package(cli):
    Path("tools/inner").mkdir(parents=True)
    write(area_m="function a = area()\na = 2 * 3.5;")
    for name, text in {
        "__init__": "",
        "sizes": "WIDTH = 2",
        "inner/__init__": "HEIGHT = 3.5",
        "inner/port": "from ..sizes import WIDTH\nimport tools.inner\n"
        "def area(): return WIDTH * tools.inner.HEIGHT",
    }.items():
        Path(f"tools/{name}.py").write_text(text)
    assert outcome(cli, "area.m", "tools/inner/port.py")[1]["verdict"] == "identical"


def test_importing_a_library_is_no_draw(cli):
    write(main_m="x = rand(1, 5);\ns = std(x);")
    write(main_py="import numpy, scipy.stats\nx = numpy.random.rand(5)\ns = x.std()")
    assert outcome(cli, "main.m", "main.py")[1]["first_difference"]["line"] == 2


def test_the_flags_that_a_report_prints_can_be_used(cli):
    write(main_m="[V, ~] = eig([2 1; 1 3]); x = solver(2); extra = x + 1;")
    write(own_py="def solver(x): return x + 1e-5")
    write(main_py="import numpy\nV = -numpy.linalg.eigh([[2, 1], [1, 3]])[1]\nx = 2.00001")
    arguments = "check", "main.m", "main.py", "--functions", "own.py"
    flags = re.findall(r"with (--\S+) (\S+)\.", cli(*arguments).out)
    assert set(flags) == {("--up-to", "V=sign")}
    result = cli(*arguments, *flags[0], "--ignore", "extra", "--tolerance", "x=1e-3")
    assert result.status == 0
    assert result.out.endswith("with --ignore extra, --tolerance x=0.001, --up-to V=sign\n")


def test_where_two_scripts_part(cli):
    write(main_m="x = (1:9) .^ 2 / 7;\nm = mean(x);\ns = std(x);\nz = (x - m) / s;\n")
    write(main_py="import numpy\nx = numpy.r_[1:10]**2 / 7\nmu = x.mean()\nz = (x - mu) / x.std()")
    result = cli("check", "main.m", "main.py")
    assert result.status == 1
    assert "never reaches:\n  main.m, line 3 (4.01" in result.out
    assert "      s = std(x)\n  main.py, line 4\n      z = (x - mu)" in result.out, result.out
    assert "      m = mean(x)\n  main.py, line 3\n" in result.out, result.out


def test_functions_with_arguments_in_a_file(cli, octave):
    code = "clear; x = [1 2 4]; n = 2; g = @halve; opts.word = 'up'; save -text args.mat"
    octave.call("evalin", "base", code, outputs=0)
    shutil.copy(octave.folder / "args.mat", ".")
    write(halve_m="function y = halve(x)\ny = x / 2;")
    write(
        f_m="function [y, at] = f(x, n, g, opts)\nassert(isrow(x));"
        "y = {g(x(1:n)), opts.word}; [~, at] = max(x(1:n));"
    )
    write(
        port_py="def halve(x): return x / 2\n"
        "def f(x, n, g, opts): return [g(x[:n]), opts['word']], n - 1"
    )
    assert "say so with --index at" in cli("check", "f.m", "port.py:f", "--args", "args.mat").out
    assert (
        outcome(cli, "f.m", "port.py:f", "--args", "args.mat", "--index", "at")[1]["verdict"]
        == "identical"
    )


@pytest.mark.parametrize(
    ("matlab", "python", "flags", "message"),
    [
        ("a = 1;", "b = 1", "", "no variable in common: main.m has a; the port has b"),
        ("a = 1;\nb = [1, 2;", "a = 1", "", "main.m, line"),
        (
            "a = g();\nfunction y = g()\n  y = nothing(1);\nend",
            "a = 1",
            "",
            "nothing",
        ),
        ("a = 1;", "a = 1\nb = (", "", "In main.py, line 2: the port raised SyntaxError"),
        ("a = 1;", "a = 1\n{}['k']", "", "In main.py, line 2: the port raised KeyError"),
        ("a = 1;", "import os; os._exit(3)", "", "ended Python abruptly, with status 3"),
        ("a = 1;", "import time; time.sleep(99)", "--timeout 1", "raise --timeout"),
        ("a = 1;", "a = 1", "--index b", "--index b is no output"),
        ("a = 1;", "a = 1", "--ignore a.b", "--ignore a.b is no output"),
        ("a = 1;", "a = 1", "--tolerance a=much", "takes a number"),
        ("a = 1;", "a = 1", "--tolerance -1", "tolerance"),
        ("a = 1;", "a = 1", "--up-to sign", "takes an output's name"),
        ("a = 1;", "a = 1", "--up-to a=colour", "sign"),
        ("a = 1;", "a = 1", "--path nowhere", "names no folder"),
        ("function a = main\na = 1;", "a = 1", "--against d.mat", "none of the outputs"),
        ("function a = main(x)\na = x;", "a = 1", "", "no function named main"),
        (
            "function a = main(x, y)\na = x;",
            "a = 1",
            "--args d.mat",
            "takes x and y, and d.mat holds p",
        ),
    ],
)
def test_bad_input(cli, matlab, python, flags, message):
    write(main_m=matlab, main_py=python)
    matsmo.save("d.mat", p=1)
    result = cli("check", "main.m", "main.py", *flags.split())
    assert (result.status, result.out, "Traceback" in result.err) == (2, "", False)
    assert message in result.err


VOTES = """score = [1 5 2; 7 3 4; 2 2 9] / 7; cells = num2cell(score, 1); n = 0;
for i = 1:3
  [m, p] = max(score(i, :));
  first = cells{1}(i);
  labels(i) = 3 - p;
  if labels(i) == 1, n = n + 1; end
end
share = n / 3 + cells{1}(1);
"""
VOTES_PORT = """import numpy as np
score = np.array([[1, 5, 2], [7, 3, 4], [2, 2, 9]]) / 7
cells = score[:2]
labels = 2 - score.argmax(axis=1)
share = np.sum(labels == 1) / 3 + cells[0, 0]
"""


def test_a_port_may_lack_leftovers_and_hold_its_means_in_another_form():
    report = check(write(main_m=VOTES), write(main_py=VOTES_PORT))
    assert report.verdict == "identical", str(report)
    assert "Not compared (left over): first and m" in str(report)


def test_a_wrong_whole_number_is_shown_at_its_own_line():
    port = VOTES_PORT.replace("2 - score", "4 - score")
    first = check(write(main_m=VOTES), write(main_py=port)).as_dict()["first_difference"]
    assert (first["line"], first["python_line"]) == (5, 4)


PLANE = """load d.mat
S = svmtrain(X, Y, 'autoscale', false); picked = S.SupportVectorIndices;
w1 = dot(S.Alpha, X(picked, 1));
w2 = dot(S.Alpha, X(picked, 2));
margin = 2 / sqrt(w1 ^ 2 + w2 ^ 2);
plot([0 1], [0 -w1 / w2]); saveas(gcf, 'plane.png');
"""
PLANE_PORT = """import numpy as np, matsmo
X, Y = matsmo.load("d.mat").values()
S = matsmo.toolbox.svmtrain(X, Y, "autoscale", False)
picked = S.SupportVectorIndices.ravel().astype(int) - 1
w1, w2 = S.Alpha.ravel() @ X[picked]
margin = 2 / np.hypot(w1, w2)
"""


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("", "", "equivalent"), ("w1, w2 =", "w2, w1 =", "different"), ("- 1", "- 2", "different")],
)
def test_loaded_data_is_indexed_and_what_is_drawn_is_no_scratch(old, new, verdict):
    X = np.random.default_rng(0).normal(size=(60, 2))
    matsmo.save("d.mat", X=X, Y=np.sign(X[:, 0] + X[::-1, 1]))
    report = check(write(main_m=PLANE), write(main_py=PLANE_PORT.replace(old, new)))
    assert report.meets("equivalent") if verdict == "equivalent" else report.verdict == verdict
    assert "Not compared: plane.png" in str(report)


def test_a_port_loads_the_data_that_comes_with_matlab():
    port = "import matsmo\nm = matsmo.load('fisheriris')['meas'].max(axis=0)"
    assert check(write(main_m="load fisheriris; m = max(meas);"), write(main_py=port)).meets(
        "identical"
    )


def test_a_wrong_matrix_is_a_slip_though_its_measure_agrees():
    original = write(main_m="C = [1 2; 3 4] / 7;\nt = trace(C)")
    port = "import numpy as np\nC = np.array([[1, 3], [2, 4]]) / 7\nt = np.trace(C)"
    assert check(original, write(main_py=port)).verdict == "different"


@pytest.mark.parametrize(("value", "verdict"), [("2 / 3", "identical"), ("3 / 2", "different")])
def test_a_name_that_is_a_keyword_takes_an_underscore(value, verdict):
    report = check(write(main_m="lambda = 2 / 3;"), write(main_py=f"lambda_ = {value}"))
    assert report.verdict == verdict
