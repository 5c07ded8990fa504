import os
import shutil
import subprocess
import sys

from runcast.workflow.location import PACKAGE

CALLER = """from runcast.jit import kernel
from runcast.toy.callee import value
@kernel
def call():
    return value()"""
CALLEE = "from runcast.jit import inline\n@inline\ndef value():\n    return {}"


def test_the_cache_is_safe_for_edits_other_cpus_and_no_writable_place(tmp_path):
    package = tmp_path / "runcast"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "toy").mkdir()
    (package / "toy/caller.py").write_text(CALLER)

    def call(value, **variables):
        (package / "toy/callee.py").write_text(CALLEE.format(value))
        code = "from runcast.toy.caller import call; print(call(), len(call.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment
        ).split()

    assert [call(1), call(1), call(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
    assert call(2, NUMBA_CPU_NAME="generic") == [b"2", b"0"]
    assert len(list((tmp_path / "cache/runcast").iterdir())) == 3
    assert call(2, NUMBA_CACHE_DIR="/dev/null/cache") == [b"2", b"0"]
    assert not list(package.rglob("*.nb?"))
