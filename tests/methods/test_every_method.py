"""`bench check` on every registered method, so that a new one cannot go untested."""

from importlib.metadata import distribution

import pytest

import linktrial

BUILT_IN = sorted(distribution("linktrial").entry_points.select(group="linktrial.methods").names)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_method_passes_every_check(name, tiny_encoder):
    method = linktrial.registry.methods.get(name)
    encoders = {key: tiny_encoder for key in ("model", "text_model") if key in method.Config.model_fields}
    report = linktrial.check(name, settings=encoders)
    excused = ["no-times"] if "times" in method.requires else []
    assert [one for one in report.checks if one.status != "passed" and one.name not in excused] == []
    assert report.passed
