import pytest

from runcast.api.studies import read_traces


@pytest.fixture(scope="session")
def published(shared):
    return read_traces(shared / "anytime/maxsat_traces.csv.xz").traces
