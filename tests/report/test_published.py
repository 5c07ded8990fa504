import pytest

from runcast.errors import RuncastError
from runcast.report.published import read_published

CLEAN = "scenario,cores,rmse,cc\ns,1,0.25,0.8\ns,8,0.5,0.6\nother,1,1,1\n"


def read(folder, text):
    (folder / "table.csv").write_text(text)
    return (
        read_published(folder / "table.csv", ["s"])[["scenario", "cores", "rmse"]]
        .to_numpy()
        .tolist()
    )


@pytest.mark.parametrize(
    "text", [CLEAN, "Table I\n\n" + CLEAN.upper().replace(",", ";").replace(".", ",")]
)
def test_only_the_rows_of_known_scenarios_are_read(tmp_path, text):
    assert read(tmp_path, text) == [["s", 1, 0.25], ["s", 8, 0.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("s,8", "s,1"), "line 3: cores must be a whole number, once"),
        (CLEAN.replace("s,8", "s,"), "line 3: cores must"),
        (CLEAN.replace("\ns,", "\nt,"), "no row for any scenario, such as 's'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(RuncastError, match=message):
        read(tmp_path, text)
