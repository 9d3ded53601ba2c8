import re
from collections import Counter
from datetime import date
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linktrial import InputError, day_number
from linktrial_datasets.corpus import Corpus, reading
from linktrial_datasets.corpus.matching import find_concepts

CONCEPTS = [f"topic {number}" for number in range(80)]
TOPICS = [np.random.default_rng(seed).choice(80, 3, replace=False).tolist() for seed in range(300)]


@pytest.fixture
def load(tmp_path):
    papers = {
        "Date": [f"{2001 + number % 20}-05-17" for number in range(len(TOPICS))],
        "Title": [f"On Topic-{topics[0]}" for topics in TOPICS],
        "Abstract": [f'Topic\n {b}, "topic {c}"; and topic {c} again.' for _, b, c in TOPICS],
    }

    def load(suffix="csv", concepts=CONCEPTS):
        file = tmp_path / f"papers.{suffix}"
        getattr(pl.DataFrame(papers), f"write_{suffix}")(file)
        (tmp_path / "list.txt").write_text("\n".join(concepts))
        return Corpus(options={"concepts": tmp_path / "list.txt"}).load(file)

    return load


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_a_row_for_each_two_concepts_of_a_paper(load, suffix):
    task = load(suffix)
    graph = task.whole_graph()
    found = zip(np.sort(task.node_ids[graph.edges]).tolist(), graph.times, strict=True)
    assert Counter((*pair, time) for pair, time in found) == Counter(
        (*pair, day_number(date(2001 + number % 20, 5, 17)))
        for number, topics in enumerate(TOPICS)
        for pair in combinations(sorted(topics), 2)
    )
    assert list(task.names) == [CONCEPTS[node] for node in task.node_ids]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.text("abÉé -.,\n", max_size=25), min_size=1, max_size=4),
    st.lists(st.from_regex(r"[abé]{1,2}([ -][abé]{1,2})?", fullmatch=True), min_size=1, max_size=6),
    st.sampled_from(["words", "substring"]),
)
def test_matching_equals_a_plain_search(papers, concepts, match):
    def plain(text):
        return " ".join(text.lower().replace("-", " ").split())

    edge = r"\b" if match == "words" else ""
    assert find_concepts(pl.Series(papers), pl.Series(concepts), match).rows() == [
        (p, c)
        for p, paper in enumerate(papers)
        for c, concept in enumerate(concepts)
        if re.search(edge + plain(concept) + edge, plain(paper))
    ]


def test_refusals(load, monkeypatch):
    with pytest.raises(InputError, match="mentions two concepts"):
        load(concepts=["unheard", "of"])
    monkeypatch.setattr(reading, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="900 edge rows"):
        load()


def test_substrings_give_the_rows_of_the_rebuilt_science4cast_graph(real_data):
    real = real_data / "science4cast"
    task = Corpus(options={"concepts": real / "concepts.txt", "match": "substring"}).load(
        real / "papers.parquet"
    )
    graph = task.whole_graph()
    found = np.column_stack([np.sort(task.node_ids[graph.edges]), graph.times - day_number(date(1990, 1, 1))])
    expected = pl.read_parquet(real / "edges.parquet").to_numpy()
    place = np.array([1 << 40, 1 << 20, 1])
    assert np.array_equal(np.sort(found.astype(np.int64) @ place), np.sort(expected @ place))
