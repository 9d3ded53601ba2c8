"""The Python functions behind `bench run` and `bench data`."""

from pathlib import Path
from typing import Any

from linktrial import cache, registry
from linktrial.data.task import Split, Task
from linktrial.errors import InputError
from linktrial.experiments.runner import execute
from linktrial.experiments.spec import Spec, load_task, open_dataset
from linktrial.experiments.store import Run
from linktrial.method import Method

Options = dict[str, Any]


def run(
    method: str | type[Method],
    dataset: Any,
    data: str | Path | None = None,
    *,
    options: Options | None = None,
    preset: str | Path | None = None,
    settings: dict[str, Any] | None = None,
    split: Split = "test",
    seed: int = 0,
    device: str = "auto",
    runs: str | Path = "runs",
) -> Run:
    """Fit a method, score a dataset's split, and record the result in a new folder under `runs`.

    `dataset` is a dataset's name or class, a polars or pandas frame, a NetworkX graph or a PyG `Data`.
    A frame or graph is copied to `runs/inputs`, so that the run can be repeated and used to predict.
    """
    spec = spec_of(method, dataset, data, runs, options, preset=preset, settings=settings)
    return execute(spec.changed(split=split, seed=seed, device=device), runs)


def spec_of(
    method: str | type[Method],
    dataset: Any,
    data: str | Path | None,
    runs: str | Path,
    options: Options | None,
    **values: Any,
) -> Spec:
    """The spec for what a Python caller passed. A frame or graph is copied to `runs/inputs`."""
    name, data, options = _named(dataset, data, options or {}, Path(runs) / "inputs")
    return Spec.of(method, name, data=data, options=options, **values)


def load_dataset(dataset: Any, data: str | Path | None = None, *, options: Options | None = None) -> Task:
    """Read a dataset, given as for `run`."""
    return load_task(*_named(dataset, data, options or {}, cache.folder("datasets", "inputs")))


def fetch(dataset: str, *, options: Options | None = None) -> Path:
    """Download a dataset into the cache, and return its path."""
    return open_dataset(dataset, options or {}).fetch()


def _named(
    dataset: Any, data: str | Path | None, options: Options, folder: Path
) -> tuple[str, str | Path | None, Options]:
    if isinstance(dataset, str | type):
        return registry.datasets.reference(dataset), data, options
    if data is not None:
        raise InputError("`data` goes with a dataset's name, not with a frame or a graph.")
    from linktrial.experiments.inputs import save_input

    return save_input(dataset, folder, options)
