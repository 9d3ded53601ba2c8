"""Write a synthetic dataset with the layout, size and quirks of DSAA-2023.

    python benchmarks/generate_dsaa.py OUT [--scale 0.1]

At scale 1: 838k nodes, 640 MB of text, 948k training and 238k test pairs. Linked nodes share a
topic, so text similarity has a signal, and 65 values of id1 hold the negatives, as in the
competition. Use it to measure time and memory: its scores mean nothing.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

NODES, TRAIN, TEST = 837_855, 948_232, 238_364
VOCABULARY, TOPIC_NODES, TOPIC_WORDS = 1_000_000, 400, 200
MARKUP = ["{{infobox|a={{nested}}|b=c}}", "'''name'''", "<!-- note -->", '"quoted', "(é),", "1984."]
Ints = NDArray[np.int64]


def vocabulary(rng: np.random.Generator) -> pl.Series:
    """Words by rank: the frequent ones are short, and some are markup."""
    lengths = np.minimum(2 + np.log(np.arange(1, VOCABULARY + 1)) * 0.445, 9).astype(int)
    letters = rng.integers(ord("a"), ord("z") + 1, (VOCABULARY, 9), dtype=np.uint8)
    letters[np.arange(9) >= lengths[:, None]] = 0
    words = pl.Series(letters.view("S9").ravel()).cast(pl.String)
    return words.scatter(range(40, 40 + len(MARKUP)), MARKUP)


def texts(topics: Ints, words: pl.Series, rng: np.random.Generator) -> pl.Series:
    """Median 79 words with a long tail: Zipf's law, and one word in seven from the topic."""
    lengths = np.minimum(rng.lognormal(np.log(79), 1.0, len(topics)), 34_889).astype(int)
    lengths[rng.random(len(topics)) < 0.002] = 0
    node = np.repeat(np.arange(len(topics)), lengths)
    ranks = (VOCABULARY ** rng.random(len(node))).astype(int) - 1
    own = np.flatnonzero(rng.random(len(node)) < 1 / 7)
    ranks[own] = 1_000 + topics[node[own]] * TOPIC_WORDS + rng.integers(TOPIC_WORDS, size=len(own))
    spans = pl.DataFrame({"start": lengths.cumsum() - lengths, "length": lengths})
    drawn = pl.lit(words.gather(ranks)).implode()
    return spans.select(drawn.list.slice("start", "length").list.join(" ")).to_series()


def write_nodes(path: Path, ids: Ints, rng: np.random.Generator) -> None:
    words = vocabulary(rng)
    repeated = rng.integers(len(ids), size=len(ids) // 700)
    nodes = np.concatenate([np.arange(len(ids)), repeated])
    with path.open("wb") as file:
        for start in range(0, len(nodes), 20_000):
            part = nodes[start : start + 20_000]
            pl.DataFrame({"id": ids[part], "text": texts(part // TOPIC_NODES, words, rng)}).write_csv(
                file, separator="\t", quote_style="never", include_header=start == 0
            )


def labelled_pairs(ids: Ints, count: int, rng: np.random.Generator) -> pl.DataFrame:
    label = rng.random(count) < 0.46
    first = np.where(label, rng.integers(65, len(ids), count), rng.integers(65, size=count))
    second = rng.integers(len(ids), size=count)
    same_topic = first - first % TOPIC_NODES + second % TOPIC_NODES
    second = np.where(label & (same_topic < len(ids)), same_topic, second)
    second = np.where(label & (rng.random(count) < 0.023), first, second)
    return pl.DataFrame(
        {"id": np.arange(count), "id1": ids[first], "id2": ids[second], "label": label.astype(int)}
    )


def generate(out: Path, scale: float = 1.0, test_labels: bool = False) -> None:
    rng = np.random.default_rng(2023)
    (out / "nodes").mkdir(parents=True, exist_ok=True)
    (out / "SYNTHETIC.txt").write_text("Generated for timing. This is not the competition's data.\n")
    rows = int(NODES * scale)
    ids = np.cumsum(1 + (rng.random(rows - rows // 701) < 0.05))
    write_nodes(out / "nodes" / "nodes.tsv", ids, rng)
    pairs = labelled_pairs(ids, int((TRAIN + TEST) * scale), rng)
    in_test = rng.permutation(len(pairs)) < int(TEST * scale)
    pairs.filter(~in_test).write_csv(out / "train.csv")
    test = pairs.filter(in_test)
    test.drop("label").write_csv(out / "test.csv")
    test.select("id", label=pl.lit(0)).write_csv(out / "sample_submission.csv")
    if test_labels:
        test.select("id", "label").write_csv(out / "test_labels.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a synthetic dataset like DSAA-2023.")
    parser.add_argument("out", type=Path, help="folder to write to")
    parser.add_argument("--scale", type=float, default=1.0, help="share of the competition's size")
    parser.add_argument("--test-labels", action="store_true", help="also write test_labels.csv")
    args = parser.parse_args()
    generate(args.out, args.scale, args.test_labels)
