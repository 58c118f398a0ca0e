"""What a program prints or writes is a result too."""

import re
import runpy
from itertools import islice
from pathlib import Path

import pytest

from matsmo.parity import check
from matsmo.parity.general.results.comparison import paired
from matsmo.parity.general.results.texts import FILE, Text
from matsmo.parity.general.trace import PRINTED
from tests.parity.general import mutants
from tests.parity.general.files import write
from tests.sweeps import FULL

ORIGINAL = """x = [3 1 4 1 5 9 2 6]' / 7; names = {'low'; 'high'}; total = sum(x); tic;
fprintf('Spread of the time: %.4f, in %.3f s\\n', std(x), toc);
for k = 1:3, fprintf('Part %d has mean %.3f\\n', k, mean(x(k:3:end))); end
fprintf('The last is %s\\n', names{1 + (x(end) > 0.5)});
disp(sum(x > 0.3)); toc
csvwrite('out.csv', [x - 2, x .^ 2]);
writetable(table(x / 3, names(1 + (x > 0.4)), 'VariableNames', {'x', 'kind'}), 'kinds.csv');
xlswrite('out.xlsx', x + 1, 1); xlswrite('out.xlsx', x * 5, 2);
keep(x);
function keep(x)
z = cumsum(x) / 2; save('out.mat', 'z');
end
"""
PORT = """import numpy as np, pandas as pd, matsmo
x = np.array([3, 1, 4, 1, 5, 9, 2, 6]) / 7
names = np.array(["low", "high"])
total = x.sum()
print(f"Spread of the time: {x.std(ddof=1):.4f}, in 7.0 s")
for k in range(3):
    print(f"Part {k + 1} has mean {x[k::3].mean():.3f}")
print("The last is", names[int(x[-1] > 0.5)])
print(np.sum(x > 0.3))
np.savetxt("out.csv", np.c_[x - 2, x**2])
pd.DataFrame({"x": x / 3, "kind": names[(x > 0.4).astype(int)]}).to_csv("kinds.csv", index=False)
matsmo.toolbox.xlswrite("out.xlsx", x + 1, 1)
matsmo.toolbox.xlswrite("out.xlsx", x * 5, 2)
matsmo.save("out.mat", z=np.cumsum(x) / 2)
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printing")
    (folder / "main.m").write_text(ORIGINAL)

    def run(source, **flags):
        file = write(**{f"port{len([*Path().glob('*.py')])}_py": source}).resolve()
        port = lambda: runpy.run_path(str(file))  # noqa: E731
        return check(folder / "main.m", port, answers=folder / "kept", **flags)

    return run


def test_a_right_port_passes_in_either_process(checked):
    for report in (checked(PORT), check(write(main_m=ORIGINAL), write(main_py=PORT))):
        assert report.meets("equivalent"), str(report)
        agreed = {entry.name for entry in report.results if entry.status == "agreed"}
        assert agreed >= {"printed", "out.csv", "kinds.csv", "out.xlsx.Sheet2", "out.mat.z"}


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [("ddof=1", "ddof=0", (2, 5)), ("k::3", "k::2", (3, 7)), ("x - 2", "x + 2", (6, 10))],
)
def test_a_slip_is_shown_at_both_lines(checked, old, new, lines):
    first = checked(PORT.replace(old, new)).as_dict()["first_difference"]
    assert (first["line"], first["python_line"]) == lines


def test_what_is_left_out_or_set_aside_is_named(checked):
    report = checked(PORT.replace("print(np.sum(x > 0.3))", ""))
    assert report.meets("equivalent")
    assert "some printing" in str(report).splitlines()[-1]
    without = PORT.replace('np.savetxt("out.csv",', "(").replace("ddof=1", "ddof=0")
    assert "out.csv is not confirmed" in str(checked(without))
    assert checked(without, ignore=["printed", "out.csv"]).meets("equivalent")


def left_by(source, capsys):
    capsys.readouterr()
    exec(source, {})
    files = [Path(name).read_bytes() for name in ("out.csv", "kinds.csv")]
    return capsys.readouterr().out, files


def test_no_slip_in_printing_or_writing_passes_with_the_flags_offered(checked, capsys):
    right, tried = left_by(PORT, capsys), 0
    edits = (source for line, source in mutants.edits(PORT, mutants.slips_at, seed=0) if line > 4)
    for source in islice(edits, None if FULL else 30):
        try:
            shows = left_by(source, capsys) != right
        except (IndexError, ValueError):
            continue
        # One in a million is beyond the digits that these have; and a port may print more.
        if shows and not re.search(r"1\.000001|range\(4", source):
            report, tried = checked(source), tried + 1
            assert not report.meets("equivalent"), source
            flags = mutants.offered(report)
            assert not (flags and checked(source, **flags).meets("equivalent")), source
    assert tried > 10


def agree(theirs, ours, name=PRINTED):
    (pair,) = paired({name: theirs}, {name: ours})
    return pair.identical


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [
        ("c=0.8 acc=0.5\nc=0.5 acc=0.75", "0.8 0.75\n0.5 0.75", False),
        ("错误个数：2", "wrong: 4", False),  # noqa: RUF001
        ("rmse = 1.2346e+03", "1234.5678", True),
        ("rmse = 1.2346e+03", "1234.7", False),
        ("rate 0.5333", "rate 0.5", False),
        ("rate =\n\n    0.9500\n", "95.0% are right", True),
        ("step 1: 0.31\nstep 2: 0.27", "step 1: 0.3125\nstep 2: 0.2701", True),
        ("step 1: 0.31\nstep 2: 0.27", "step 0: 0.3125\nstep 1: 0.2701", False),
        ("It has converged\nb = 0.5", "It has not converged\nb = 0.5", False),
        ("loss 0.31\nloss 0.27", "loss 0.27", True),
        ("loss 0.27", "loss 0.27 with 12 rows", True),
        ("Kept: 1 3", "Kept: [1 3 5]", False),
        ("  1  3", "[1 3 5]", False),
        ("Errors: 2\ny =\n 1\n 2\n 4", "wrong: 4", False),
        ("Class: benign", "Class: malignant", False),
        ("yes\nno\nyes", "no\nyes\nyes", False),
        ("x =\n   1.0e+03 *\n\n  1.2000  0.0010\n", "x = array([1.2e+03, 1.e+00])", True),
        ("ok =\n\n   1", "ok = True", True),
        ("x1 = 3", "x2 = 3", True),
    ],
)
def test_printing(theirs, ours, expected):
    assert agree(Text(theirs), Text(ours)) == expected


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [
        ("1,0.33333\n2,NaN\n", "1.0,0.3333333333\n2.0,\n", True),
        ("1,2,3\n", "1.000e+00\n2.000e+00\n3.000e+00\n", True),
        ("1,2,3\n4,5,6\n", "1,2\n3,4\n5,6\n", False),
        ("a,0\n", "a,0.003\n", False),
        ("猫,1\n", "狗,1\n", False),
        ("1 1:0.5 3:2\n", "1 1:0.5 2:0 3:2\n", True),
        ("1 1:0.5 3:2\n", "1 1:0.5 2:2\n", False),
    ],
)
def test_files(theirs, ours, expected):
    assert agree(Text(theirs, FILE), Text(ours, FILE), "./out.txt") == expected


def test_outputs_shown_for_want_of_a_semicolon_are_compared_in_a_traced_run_too():
    original = write(main_m="x = [3 1 4] / 7;\n[a, b] = deal(x(1) / 2, x(2) / 3)")
    port = "x = [3 / 7, 1 / 7, 4 / 7]\na, b = x[0] / 2, x[1] / 3\nprint('a =', b)\nprint('b =', b)"
    report = check(original, write(main_py=port))
    assert (report.verdict, report.as_dict()["first_difference"]["line"]) == ("different", 2)
