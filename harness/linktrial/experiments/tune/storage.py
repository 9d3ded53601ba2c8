"""Where a study is kept."""

from json import JSONDecodeError
from pathlib import Path
from typing import Any

from filelock import FileLock
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend

from linktrial.errors import InputError


def open_storage(place: str | Path) -> BaseStorage:
    """A database by its URL, or else a journal file."""
    return _database(str(place)) if "://" in str(place) else _journal(Path(place).expanduser())


def _database(url: str) -> BaseStorage:
    from sqlalchemy.exc import SQLAlchemyError

    try:
        return RDBStorage(url)
    except (ImportError, ValueError, RuntimeError, SQLAlchemyError) as error:
        # Without the URL, which may hold a password.
        reason = str(error.__cause__ or error).partition("\n")[0].replace(url, "the URL")
        raise InputError(f"--storage: cannot open the database ({reason}).") from None


def _journal(path: Path) -> BaseStorage:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Optuna's own lock is a file that outlives a killed process. This one dies with it.
    lock: Any = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        with lock, path.open("a+b") as file:
            file.seek(0)
            content = file.read()
            if not b'{"op_code":'.startswith(content[:11]):
                raise InputError(f"{path} is not an Optuna journal. For SQLite, give sqlite:///{path}")
            # A write that was cut short would spoil the next line too.
            file.truncate(content.rfind(b"\n") + 1)
        return JournalStorage(JournalFileBackend(str(path), lock))
    except (IsADirectoryError, JSONDecodeError, KeyError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not a readable journal ({error}).") from None
