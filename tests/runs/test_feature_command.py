import numpy as np
import pytest
from helpers import write_script

from runcast.errors import RuncastError
from runcast.runs.feature_command import command_features, parse_features


@pytest.mark.parametrize(
    "output",
    ['{"n": 3, "m": null}', "# note\nn 3\nm nan\n", "n=3\nm: NA", "c hello\ninstance,n,m\nx,3,\n"],
)
def test_a_command_may_print_features_in_any_usual_form(output):
    assert parse_features(output) == pytest.approx({"n": 3, "m": np.nan}, nan_ok=True)


@pytest.mark.parametrize(
    ("body", "message"),
    [("echo no; exit 2", "exited with code 2"), ("echo a b c", "expected JSON")],
)
def test_a_failing_command_is_named_with_its_output(tmp_path, body, message):
    script = write_script(tmp_path / "features", body)
    with pytest.raises(RuncastError, match=message):
        command_features([str(script), "{instance}"], script)
