"""The metric by which an experiment compares its runs."""

from linktrial.arrays import has_both
from linktrial.data.task import Task
from linktrial.errors import InputError
from linktrial.experiments.spec import Spec
from linktrial.metrics import tested_metric


def judging_metric(spec: Spec, task: Task, metric: str | None) -> str:
    """The metric asked for, or else the dataset's own. The spec's split must be able to give it."""
    metric = tested_metric(metric or task.about.metric)
    if not has_both(task.problem(spec.split).rows.labels):
        raise InputError(f"The {spec.split} split of {task.about.title} lacks the labels to compare runs by.")
    return metric
