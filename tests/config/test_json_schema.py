import json
import re

import jsonschema
import pytest
import yaml

from runcast.config.json_schema import schema_text
from runcast.workflow.location import WORKFLOW

VALIDATOR = jsonschema.Draft202012Validator(json.loads(schema_text()))


def test_the_published_schema_is_current():
    """`runcast schema > config.schema.json` renews it."""
    assert json.loads((WORKFLOW / "config.schema.json").read_text()) == VALIDATOR.schema


def test_every_config_in_the_project_and_its_docs_fits():
    texts = [
        path.read_text()
        for path in [WORKFLOW / "config.yaml", *WORKFLOW.glob("experiments/*.yaml")]
    ]
    for page in [WORKFLOW / "README.md", *WORKFLOW.glob("docs/**/*.md")]:
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)
    assert len(texts) > 15
    for text in texts:
        VALIDATOR.validate({"scenarios": {"s": {}}} | yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "scenarios: {s: {run: 5}}",
        "scenarios: {s: {runs: many}}",
        "scenarios: {s: {features: [size]}}",
        "solvers: {a: {builtin: probsat, wp: 0.5}}",
        "instances: {a: {generator: portgen, count: 5}}",
    ],
)
def test_mistakes_do_not(text):
    assert not VALIDATOR.is_valid({"scenarios": {"s": {}}} | yaml.safe_load(text))
