"""The options that tune, ablate, explain and sweep share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Jobs = Annotated[int, Option("--jobs", metavar="N", help="Runs at once on this machine, in a process each.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Metric = Annotated[
    str | None, Option("--metric", help="auc, average_precision or macro_f1; by default the dataset's own.")
]
Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where the files go; by default under --runs.")
]
