"""The signatures in docs/api.md are those of the code."""

import inspect
import re
from pathlib import Path

import pytest

import accentlab

FUNCTIONS = {
    "Model.load": accentlab.Model.load,
    "model.predict": accentlab.Model.predict,
    "Scorer.load": accentlab.Scorer.load,
    "scorer.score": accentlab.Scorer.score,
    "load_features": accentlab.load_features,
    "read_corpus": accentlab.read_corpus,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_documented_signature_matches_the_code(name):
    page = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
    (documented,) = re.findall(rf"`{re.escape(name)}(\([^`]*\))`", page)
    parameters = inspect.signature(FUNCTIONS[name]).parameters.values()
    expected = inspect.Signature([item.replace(annotation=item.empty) for item in parameters if item.name != "self"])
    assert documented.replace('"', "'") == str(expected)
