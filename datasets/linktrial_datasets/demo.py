"""A synthetic graph that needs no download."""

from datetime import date
from pathlib import Path

import numpy as np

from linktrial import YEAR, About, Dataset, Forecast, InputError, Pairs, Scores, Settings, day_number, setting

_YEARS, _HORIZON = 15, 3
_START = day_number(date(2000, 1, 1))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Demo(Dataset):
    """A seeded synthetic graph with times and texts."""

    name = "demo"
    provides = ("times", "texts")

    class Options(Settings):
        nodes: int = setting(2000, "How many nodes.", ge=100, le=1_000_000)
        events: int | None = setting(None, "How many events; by default 20 for each node.", ge=500, le=10**8)
        pairs: int | None = setting(
            None, "Most pairs to score; by default 25 for each node.", ge=100, le=10**8
        )
        seed: int = setting(0, "The seed of the graph.", ge=0)

    def load(self, data: Path | None) -> Forecast:
        if data is not None:
            raise InputError(
                f"demo is generated and would ignore {data}. For your own file use --dataset edges."
            )
        nodes = self.options.nodes
        rng = np.random.default_rng(self.options.seed)
        topics = np.sort(rng.integers(max(4, round(nodes**0.5 / 3)), size=nodes))
        edges, times = _events(topics, self.options.events or 20 * nodes, rng)
        given = self.options.model_dump(exclude_defaults=True)
        title = f"demo (synthetic{''.join(f', {key}={value}' for key, value in given.items())})"
        note = "The demo graph is synthetic: its scores say nothing about real data."
        texts = _texts(topics, rng)
        return Forecast(
            About(title, synthetic=True, submission="ranking", notes=(note,)),
            nodes,
            edges,
            times,
            now=YEAR.shift(_START, _YEARS - _HORIZON),
            horizon=_HORIZON,
            size=self.options.pairs or 25 * nodes,
            texts=texts,
        )


def _events(topics: Scores, count: int, rng: np.random.Generator) -> tuple[Pairs, Scores]:
    """Nodes are born, rise or fade, and meet mostly within their topic. `topics` is sorted."""
    nodes = len(topics)
    fitness, trend = rng.lognormal(0, 0.9, nodes), rng.normal(0, 0.12, nodes)
    born = rng.integers(-_YEARS // 2, _YEARS - _HORIZON, nodes)
    bounds = np.searchsorted(topics, np.arange(topics[-1] + 2))
    growth = 1.15 ** np.arange(_YEARS)
    edges, times = [], []
    for year, size in enumerate(rng.multinomial(count, growth / growth.sum())):
        activity = fitness * np.exp(trend * (year - _YEARS / 2)) * (born <= year)
        running = np.r_[0, np.cumsum(activity)]
        first = np.repeat(np.arange(nodes), rng.multinomial(size, activity / activity.sum()))
        within = rng.random(size) < 0.7
        low = np.where(within, running[bounds[topics[first]]], 0)
        high = np.where(within, running[bounds[topics[first] + 1]], running[-1])
        second = np.searchsorted(running[1:-1], rng.uniform(low, high), side="right")
        edges.append(np.column_stack([first, second]).astype(np.int32))
        times.append(YEAR.shift(_START, year) + rng.integers(365, size=size))
    return np.concatenate(edges), np.concatenate(times)


def _texts(topics: Scores, rng: np.random.Generator) -> list[str]:
    """Twelve made-up words for each node, about half of them from its topic's own twenty."""
    shared, shape = 200, (len(topics), 12)
    syllables = rng.integers(len(_SYLLABLES), size=(shared + 20 * (topics[-1] + 1), 3))
    words = np.array(["".join(_SYLLABLES[k] for k in row) for row in syllables.tolist()], object)
    own = shared + 20 * topics[:, None] + rng.integers(20, size=shape)
    chosen = np.where(rng.random(shape) < 0.5, own, rng.integers(shared, size=shape))
    return [" ".join(row) for row in words[chosen].tolist()]
