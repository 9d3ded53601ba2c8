import pytest

import linktrial


def test_the_default_is_the_papers_55_columns():
    graph = linktrial.load_dataset("demo", options={"nodes": 100}).problem().graph
    columns = linktrial.registry.methods.get("distance-mlp")().columns(graph)
    assert (len(columns), len({column.feature for column in columns})) == (55, 17)


@pytest.mark.parametrize(("preset", "settings"), [(None, {}), ("paper", {"epochs": 8, "min_degree": 2})])
def test_it_learns_more_than_common_neighbours_tell(tmp_path, preset, settings):
    common = {"options": {"nodes": 600}, "runs": tmp_path}
    learned = linktrial.run("distance-mlp", "demo", preset=preset, settings=settings, **common)
    assert learned.metrics["auc"] > linktrial.run("common-neighbors", "demo", **common).metrics["auc"]
    assert learned.record.about.synthetic
