"""Leaderboards and paired comparisons, from the records of runs."""

from linktrial.boards.comparison import compare
from linktrial.boards.report import leaderboard

__all__ = ["compare", "leaderboard"]
