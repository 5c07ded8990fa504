import numpy as np
import pytest
from helpers import write_script

from runcast.errors import RuncastError
from runcast.instances.foreign_features import (
    command_features,
    parse_features,
    read_feature_table,
    rows_for,
)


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
        command_features([str(script), "{instance}"], script, "")


def test_a_table_may_name_instances_with_suffixes_and_must_have_most(tmp_path):
    (path := tmp_path / "f.csv").write_text(
        "Features\nInstance;n;m;note\nb.cnf.gz;1,5;;checked\na;2;?\na;2;?\n"
    )
    table = read_feature_table(path)
    assert list(table) == ["n", "m"]
    assert rows_for(table, ["a", "b"], path).n.tolist() == [2, 1.5]
    with pytest.raises(RuncastError, match="no features for 2 of 3 instances, such as 'c'"):
        rows_for(table, ["a", "c", "d"], path)
    assert rows_for(table, ["a", "c"], path).n.isna().tolist() == [False, True]
    path.write_text("instance,n\na,1\na.cnf,2\n")
    with pytest.raises(RuncastError, match="line 3: a second, different row"):
        read_feature_table(path)
