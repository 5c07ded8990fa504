import pytest
from project import Project


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "an experiment"
    folder.mkdir()
    return Project(folder)
