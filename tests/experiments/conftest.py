import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lab import SUITE


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A working folder with the planted method. Call it to start Python, which ends with the test."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parents[1] / "planted.py", tmp_path)
    Path("suite.toml").write_text(SUITE)
    started = []

    def start(*arguments, **options):
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
