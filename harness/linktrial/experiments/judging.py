"""The metric by which an experiment compares its runs."""

from linktrial.data.task import Task
from linktrial.errors import InputError, unknown
from linktrial.experiments.spec import Spec
from linktrial.metrics import TESTED


def judging_metric(spec: Spec, task: Task, metric: str | None) -> str:
    """The metric asked for, or else the dataset's own. The spec's split must be able to give it."""
    metric = (metric or task.about.metric).lower().replace("-", "_")
    if metric not in TESTED:
        raise unknown("metric", metric, TESTED)
    labels = task.problem(spec.split).rows.labels
    if labels is None or labels.all() or not labels.any():
        raise InputError(f"The {spec.split} split of {task.about.title} lacks the labels to compare runs by.")
    return metric
