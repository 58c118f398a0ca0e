"""Several runs in one Octave: their private copy, and what they read."""

import numpy as np
import pytest

from matsmo import InputError, OctaveError
from matsmo.files.formats.values import FunctionHandle, Unreadable
from matsmo.octave.failures import TimeUp
from matsmo.running import private
from matsmo.running.private import PrivateCopy, unchanged
from matsmo.running.project import Project
from matsmo.running.runner import Runner


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.fixture(scope="module")
def place(tmp_path_factory, write):
    folder = tmp_path_factory.mktemp("place")
    files = {
        "work/main.m": "x = 1;",
        "work/data/a/1.csv": "1,2",
        "work/data/b/2.csv": "3,4",
        "work/mine.txt": "5",
        "above.txt": "7",
        "lib/far.m": "function y = far()\ny = 11;",
    }
    write(folder, files)
    return folder


@pytest.fixture(scope="module")
def runner(place):
    with Runner(Project(place / "work/main.m"), timeout=60) as runner:
        yield runner


@pytest.fixture
def run(runner):
    def run(code, **options):
        result = runner.run(sources={runner.project.file: code.encode()}, **options)
        assert result.failure is None
        return result

    return run


def test_no_way_of_writing_reaches_the_users_files(run, place):
    before = contents(place)
    result = run(f"""
        x = 8; work = '{place}/work';
        f = fopen('mine.txt', 'a'); fprintf(f, ' 6'); fclose(f); appended = load('mine.txt');
        save([work '/mine.txt'], 'x', '-ascii'); saved = load('mine.txt');
        csvwrite('../above.txt', 9); above = csvread('{place}/above.txt');
        cd('{place}/lib'); save result x; delete far.m; gone = ~exist('./far.m', 'file');
        mkdir(work, 'new'); copyfile([work '/data'], [work '/new/data']);
        movefile([work '/data/a/1.csv'], [work '/moved.csv']); rmdir([work '/data/b'], 's');
        left = numel(dir([work '/data/*/*.csv'])); copied = numel(dir([work '/new/**/*.csv']));
        imwrite(uint8(eye(2)), [work '/eye.png']); diary([work '/log.txt']); disp(1);
    """)
    assert contents(place) == before
    found = {name: result.variables[name].tolist() for name in ("appended", "saved", "above")}
    assert found == {"appended": [[5, 6]], "saved": [[8]], "above": [[9]]}
    assert [result.variables[name].item() for name in ("gone", "left", "copied")] == [1, 0, 2]
    assert {file.name for file in result.written} == {
        *("mine.txt", "above.txt", "result.mat", "moved.csv", "1.csv", "2.csv"),
        *("eye.png", "log.txt"),
    }

    again = run("x = load('mine.txt'); n = numel(dir('data/*/*.csv')); new = isfolder('new');")
    assert {name: v.item() for name, v in again.variables.items()} == {"x": 5, "n": 2, "new": 0}
    assert again.written == {}


def test_a_run_starts_afresh_on_its_seed(run):
    first = run("global g; g = 1; x = rand; addpath('../lib');", seed=1)
    second = run("global g; x = rand; found = exist('far');", seed=2)
    assert first.variables["x"].item() == np.random.RandomState(1).random_sample()
    assert second.variables["x"].item() == np.random.RandomState(2).random_sample()
    assert (second.variables["g"].size, second.variables["found"].item()) == (0, 0)
    assert second.used_given_seed


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("work/data/a/1.csv", "1,3"),
        ("work/data/a/3.csv", "0,0"),
        ("lib/far.m", "function y = far()\ny = 12;"),
        ("work/cache.mat", ""),
    ],
)
def test_a_change_to_what_was_read_is_seen_with_no_octave(run, place, name, content):
    result = run(f"""
        total = 0;
        for f = dir('data/*/*.csv')', total = total + sum(csvread([f.folder '/' f.name])); end
        addpath('{place}/lib'); total = total + far() + exist('cache.mat', 'file');
    """)
    assert result.variables["total"].item() == 21
    (place / "work/unused.txt").write_text(content)
    assert unchanged(result.read, place / "work")
    file = place / name
    old = file.exists() and file.read_text()
    file.write_text(content)
    is_unchanged = unchanged(result.read, place / "work")
    file.write_text(old) if old else file.unlink()
    assert not is_unchanged


def test_handles_and_objects_come_back_as_what_they_are(run):
    found = run("""
        s.f = @sin; c = {@(x) x, inputParser()}; m = containers.Map({'a'}, {2});
        save all; clear; load all; y = s.f(0) + m('a');
    """).variables
    assert found["s"]["f"][0, 0] == FunctionHandle(name="sin")
    assert found["c"].tolist() == [[FunctionHandle(), Unreadable("inputParser")]]
    assert found["m"]["a"][0, 0].item() == found["y"].item() == 2


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('y = "a" + (1 + 2) + "b" + true;', ["a3btrue"]),
        ('x = "a"; x = 3; y = x + 1;', [[4]]),
        ('x = 3; if x < 0, x = "a"; end; y = x + 1;', [[4]]),
        ("string = 'ab'; y = string(1) + 1;", [[98]]),
        ('y = ["a" + "b" == "ab", "a" ~= "a"];', [[True, False]]),
        ("s.t = 'aba'; y = sum(s.t == 'a');  % readtable", [[2]]),
        ('# for Octave\ny = sum("aba" == "a");', [[2]]),
        ('y = sprintf("%s\\n", "a.txt");', ["a.txt\n"]),
        ("round = [1 2; 3 4]; y = round(2, 1);", [[3]]),
        ("y = [round(1234, -2), round(0.01234, 2, 'significant')];", [[1200, 0.012]]),
        ("y = [max([1 5; 3 2], [], 'all'), std([1 NaN 3], 1, 2, 'omitnan')];", [[5, 1]]),
        ("cd(fileparts(which(mfilename))); y = load('mine.txt');", [[5]]),
        ("cd ..; y = load(fullfile(pwd, 'above.txt'));", [[7]]),
        ("y = load([fileparts(mfilename('fullpath')), '/../above.txt']);", [[7]]),
        ("f = [tempname, '.mat']; x = 2; save(f, 'x'); y = load(f).x; delete(f);", [[2]]),
        ("a = 1; b = 2; save s a; save s b -append; y = numel(fieldnames(load('s')));", [[2]]),
        ("s.a = 4; save('s.mat', '-struct', 's', '-v7.3'); y = load('s.mat', 'a').a;", [[4]]),
        ("f = fopen('data/made.m', 'w'); fputs(f, 'y = 6;'); fclose(f); run data/made", [[6]]),
        ("[~, y] = system('cat data/b/2.csv');", ["3,4"]),
        ("h = gca; h.FontSize = 9; y = [h.XLim, ylim];", [[0, 1, 0, 1]]),
        ("y = numel(glob('data/*/*.csv'));", [[2]]),
    ],
)
def test_code_keeps_matlabs_meaning(run, code, expected):
    assert run(code).variables["y"].tolist() == expected


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("a = 1;\nb = [1 2] * [3 4];", "main.m, line 2: Octave reported: operator"),
        ("a = 1;\n\nb = (2;", "main.m, line 3: Octave reported a syntax error"),
        (r"load('D:\paper\data.mat')", r"D:\paper\data.mat is not on this machine"),
        (r"cd C:\Users\someone\svm", r"C:\Users\someone\svm is not on this machine"),
        (r"f = fopen('E:\x\out.txt', 'w'); fprintf(f, 'a');", r"E:\x\out.txt is not on this"),
        ("load absent", "line 1: load cannot find absent."),
        ("c = textscan(fopen('absent.txt'), '%f');", "since fopen failed"),
        ("x = input('C? ');", "input waits for a person"),
    ],
)
def test_a_failure_names_its_place_and_its_cause(runner, code, message):
    assert message in str(runner.run(sources={runner.project.file: code.encode()}).failure)


@pytest.mark.parametrize("ending", ["end\n", "", "function other()\nc = 3;\n"])
def test_a_function_gives_its_outputs_or_else_its_variables(tmp_path, write, ending):
    code = f"function y = f(x)\nclc; y = 2 * x;\nif x > 1, return; end\nlast = 1;\n{ending}"
    with Runner(Project(write(tmp_path, {"f.m": code}))) as runner:
        assert runner.run([3], ["out"]).variables == {"out": [[6]]}
        assert runner.run([3]).variables == {"x": [[3]], "y": [[6]]}
        assert runner.run([1]).variables == {"x": [[1]], "y": [[2]], "last": [[1]]}
        changed = {tmp_path / "f.m": code.replace("2 *", "5 *").encode()}
        assert runner.run([3], ["out"], sources=changed).variables == {"out": [[15]]}


def test_output_does_not_put_off_the_time_limit(tmp_path, write):
    project = Project(write(tmp_path, {"main.m": "while true, disp(1); end"}))
    with Runner(project) as runner:
        runner.octave.timeout = 0.5
        with pytest.raises(TimeUp):
            runner.run()


def test_unused_files_are_not_copied(tmp_path, write):
    unused = {f"run{n}/{name}": "1" for n in range(30) for name in ("data.txt", "other.m")}
    main = write(tmp_path, {"main.m": "x = load(sprintf('run%d/data.txt', 7));", **unused})
    with Runner(Project(main)) as runner:
        assert runner.run().variables == {"x": [[1]]}
        assert not [*runner.octave.folder.rglob("data.txt"), *runner.octave.folder.rglob("other.m")]


def test_a_whole_copy_has_every_file_or_is_refused(tmp_path, write, monkeypatch):
    write(tmp_path / "own", {"a.txt": "1", ".hidden/b.txt": "2", ".git/c": "3", "d/e/f.txt": "4"})
    copy = PrivateCopy(tmp_path / "own", tmp_path / "root")
    home = copy.fill()
    (home / "a.txt").write_text("changed")
    copy.reset()
    assert sorted(file.read_text() for file in copy.fill().rglob("*.txt")) == ["1", "2", "4"]
    assert not (home / ".git").exists()
    monkeypatch.setattr(private, "MOST_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        PrivateCopy(tmp_path / "own", tmp_path / "other").fill()


def test_every_missing_function_is_listed_before_anything_runs(tmp_path, write):
    files = {
        "main.m": """\
            load numbers.txt
            prepare
            d = first_gap(numbers(1, :), made(2));
            s.field_name = helper(d);
            for k = 1:2, f = @(v) v(k); end
            if d > 1, in_branch(); end
            m = containers.Map(); keys(m); hold on
        """,
        "numbers.txt": "1 2",
        "prepare.m": "made = numbers(1, :);",
        "helper.m": "function y = helper(x)\ny = part(x);\nfunction y = part(x)\ny = last_gap(x);",
        "unused.m": "never_reached();",
    }
    with pytest.raises(OctaveError) as refusal, Runner(Project(write(tmp_path, files))):
        pass
    assert str(refusal.value).splitlines()[1:-1] == [
        "  first_gap  main.m, line 3",
        "  in_branch  main.m, line 6, which may never run",
        "  last_gap   helper.m, line 4",
    ]


def test_a_name_that_may_be_a_variable_does_not_stop_the_run(tmp_path, write):
    code = "eval('made = 1;');\ny = made(1);\nif y > 1, unlikely(); end\nz = gap(y) + other_gap(y);"
    with Runner(Project(write(tmp_path, {"main.m": code}))) as runner:
        result = runner.run()
    assert result.variables["y"].item() == 1
    assert "line 4: Octave has no function or variable named gap" in str(result.failure)
    assert "other_gap" in str(result.failure)
    assert "made" not in str(result.failure)


def test_a_folder_that_is_added_after_cd_is_not_taken_for_missing(tmp_path, write):
    files = {
        "work/main.m": "cd ..\naddpath('lib');\ny = far();\nexport_fig('a.png');",
        "lib/far.m": "function y = far()\ny = 1;",
        "lib/export_fig.m": "function export_fig(name)\nerror('There is no figure.');",
    }
    with Runner(Project(write(tmp_path, files))) as runner:
        result = runner.run()
    assert (result.failure, result.variables) == (None, {"y": [[1]]})
