import pytest

from runcast.errors import RuncastError
from runcast.instances.feature_tables import (
    read_feature_table,
    rows_for,
)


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
