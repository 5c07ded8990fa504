import subprocess
import sys

import pytest
import yaml

from runcast.workflow.location import WORKFLOW

UV = WORKFLOW / ".tools/bin/uv"


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_runcast_makes_a_report_outside_the_checkout(tmp_path, source):
    def call(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    package = f"git+{WORKFLOW.as_uri()}"
    if source == "wheel":
        call(UV, "build", "--quiet", "--out-dir", "dist", WORKFLOW)
        (package,) = tmp_path.glob("dist/*.whl")
    call(UV, "venv", "--quiet", "--python", sys.executable, "env")
    call(UV, "pip", "install", "--quiet", "--compile-bytecode", "--python", "env", package)
    call("env/bin/runcast", "init")

    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    for instances in config["instances"].values():
        instances["count"] = 3
    config["scenarios"] = dict(list(config["scenarios"].items())[:1])
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    call("env/bin/runcast", "run")
    assert "Actual and predicted mean" in (tmp_path / "results/report.html").read_text()
