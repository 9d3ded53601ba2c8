"""The Python functions behind `bench run` and `bench data`."""

from pathlib import Path
from typing import Any

from linktrial import registry
from linktrial.data.dataset import Dataset
from linktrial.data.task import Split, Task
from linktrial.experiments.runner import execute
from linktrial.experiments.spec import Spec, open_dataset
from linktrial.experiments.store import Run
from linktrial.method import Method


def run(
    method: str | type[Method],
    dataset: str | type[Dataset],
    data: str | Path | None = None,
    *,
    options: dict[str, Any] | None = None,
    preset: str | Path | None = None,
    settings: dict[str, Any] | None = None,
    split: Split = "test",
    seed: int = 0,
    device: str = "auto",
    runs: str | Path = "runs",
) -> Run:
    """Fit a method, score a dataset's split, and record the result in a new folder under `runs`."""
    spec = Spec.of(
        method,
        dataset,
        data=data,
        options=options,
        preset=preset,
        settings=settings,
        split=split,
        seed=seed,
        device=device,
    )
    return execute(spec, runs)


def load_dataset(
    dataset: str | type[Dataset], data: str | Path | None = None, *, options: dict[str, Any] | None = None
) -> Task:
    """Read a dataset."""
    adapter = open_dataset(registry.datasets.reference(dataset), options or {})
    return adapter.load(Path(data).expanduser() if data else None)


def fetch(dataset: str, *, options: dict[str, Any] | None = None) -> Path:
    """Download a dataset into the cache, and return its path."""
    return open_dataset(dataset, options or {}).fetch()
