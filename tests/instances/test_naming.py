import pytest

from runcast.errors import RuncastError
from runcast.instances.naming import find_instances, name_files, problem_of


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).touch()
    return [root / name for name in names]


def test_names_are_paths_below_the_fixed_part(tmp_path):
    touch(tmp_path, "a/r4.2.cnf.xz", "a/x10.CNF", "a/x9.cnf", "b/x9.cnf", "b/._x9.cnf", "b/r4.2")
    assert list(find_instances([f"{tmp_path}/**/*"])) == [
        "a/r4.2",
        "a/x9",
        "a/x10",
        "b/r4.2",
        "b/x9",
    ]
    assert list(find_instances([f"{tmp_path}/b/x*"])) == ["x9"]


def test_listed_files_are_told_apart_by_their_folders(tmp_path):
    files = touch(tmp_path, "a/x.cnf", "b/x.cnf")
    assert (list(name_files(files)), list(name_files(files[:1]))) == (["a/x", "b/x"], ["x"])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("*", "both be named 'x'"), ("y*", "no file matches"), ("", "is a folder")],
)
def test_faults_are_named(tmp_path, pattern, message):
    touch(tmp_path, "x.cnf", "x.cnf.gz")
    with pytest.raises(RuncastError, match=message):
        find_instances([f"{tmp_path}/{pattern}"])


def test_the_suffix_tells_the_problem():
    assert [problem_of(name) for name in ("a.CNF.gz", "a.gz", "a.cnf/b")] == [
        "sat",
        "other",
        "other",
    ]
