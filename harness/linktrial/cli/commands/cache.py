"""`bench cache info` and `bench cache clear`."""

import typer

from linktrial.cli import options as opt
from linktrial.cli.output import print_json, print_table


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Look at or clear the cache.")
    group.command()(info)
    group.command()(clear)
    app.add_typer(group, name="cache")


def info(as_json: opt.Json = False) -> None:
    """Show where the cache is and what it holds."""
    from linktrial import cache

    kinds = cache.info()
    if as_json:
        print_json(
            {"path": cache.root(), "bytes": sum(kind["bytes"] for kind in kinds.values()), "kinds": kinds}
        )
    else:
        rows = ((name, f"{kind['files']:,}", f"{kind['bytes'] / 1e6:,.1f}") for name, kind in kinds.items())
        print_table(f"Cache at {cache.root()}", ["kind", "files", "MB"], rows)


def clear(as_json: opt.Json = False) -> None:
    """Delete what can be computed again. Downloads and runs stay."""
    from linktrial import cache

    freed = cache.clear()
    if as_json:
        print_json({"freed_bytes": freed})
    else:
        print(f"Freed {freed / 1e6:,.1f} MB. Downloads are kept in {cache.downloads()}")
