"""`xlmr-pair` against a plain transformers loop (float32, padded to 128, AdamW on every weight) on a CPU.

    python benchmarks/xlmr.py wikispeedia-leaky.zip

Loading and tokenising are not timed, nor is the first training step. Batches have 32 pairs, since the
plain loop needs about 20 GB for the paper's 128. That flatters our ratio a little: the plain loop
updates its 278M weights four times as often.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from linktrial import Pairs, Training, clean_texts, load_dataset, neural
from linktrial_methods.xlmr_pair import XlmrPair
from linktrial_methods.xlmr_pair.model import sample

BATCH = 32
Clock = Callable[[], float]


@contextmanager
def step_seconds(clock: Clock) -> Iterator[list[float]]:
    """Yields a list that ends up with the mean seconds for a pair, from one update to the next."""
    stamps: list[float] = []
    with register_optimizer_step_post_hook(lambda *_: stamps.append(clock())):
        yield stamps
    stamps[:] = [float(np.diff(stamps).mean()) / BATCH]


def plain(model: str, training: Training, size: int, scored: Pairs, clock: Clock) -> tuple[float, float]:
    """Seconds for a pair in training and in scoring."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSequenceClassification.from_pretrained(model, dtype=torch.float32).train()
    optimizer = torch.optim.AdamW(network.parameters(), lr=2e-5, eps=1e-8)
    texts = list(clean_texts(training.graph.texts or ()))

    def batches(pairs: Pairs) -> list[Any]:
        options = {"padding": "max_length", "truncation": True, "max_length": 128, "return_tensors": "pt"}
        parts = np.split(pairs, len(pairs) // BATCH)
        return [tokenizer(*([texts[node] for node in end] for end in part.T), **options) for part in parts]

    pairs, labels, _ = sample(training, size, seed=0)
    with step_seconds(clock) as fitting:
        for inputs, targets in zip(batches(pairs), torch.tensor(labels).long().split(BATCH), strict=True):
            network(**inputs, labels=targets).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    network.eval()
    encoded, start = batches(scored), clock()
    with torch.no_grad():
        for inputs in encoded:
            network(**inputs)
    return fitting[0], (clock() - start) / len(scored)


def main(data: Path, model: str, steps: int, clock: Clock) -> None:
    problem = load_dataset("dsaa2023", data=data).problem("valid")
    training, size = problem.training, BATCH * (steps + 1)
    device = neural.pick_device("cpu")
    print(f"{torch.get_num_threads()} threads, bfloat16: {neural.has_bf16(device)}")
    scored = problem.rows.pairs[: 2 * BATCH]
    base = dict(zip(("training", "scoring"), plain(model, training, size, scored, clock), strict=True))

    def show(stage: str, name: str, seconds: float) -> None:
        print(f"{stage:9}{name:48}{1000 * seconds:8.1f} ms a pair{base[stage] / seconds:7.1f}x", flush=True)

    def fit(name: str, **settings: Any) -> XlmrPair:
        method = XlmrPair(XlmrPair.Config(model=model, batch_size=BATCH, **settings), device="cpu")
        with step_seconds(clock) as seconds:
            method.fit(training)
        show("training", name, seconds[0])
        return method

    def score(name: str, method: XlmrPair, pairs: Pairs) -> None:
        method.score(problem.graph, pairs[:1])
        start = clock()
        method.score(problem.graph, pairs)
        show("scoring", name, (clock() - start) / len(pairs))

    for stage, seconds in base.items():
        show(stage, "plain loop", seconds)
    same = "same work: 12 layers, 128 tokens"
    method = fit(same, max_train_pairs=size, layers="all", max_tokens=128, dropout=0.1, int8=False)
    score(same, method, scored)
    if not neural.has_bf16(device):
        method.model.network.quantise()
        score(f"{same}, 8 bits", method, scored)
    less = "less work: the CPU default"
    score(less, fit(less, max_train_pairs=4 * size), problem.rows.pairs[:1000])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time xlmr-pair against a plain transformers loop.")
    parser.add_argument("data", type=Path, help="a dataset in the DSAA-2023 layout")
    parser.add_argument("--model", default=XlmrPair.Config().model)
    parser.add_argument("--steps", type=int, default=2, help="training steps to time")
    parser.add_argument("--cpu-time", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    main(args.data, args.model, args.steps, time.process_time if args.cpu_time else time.perf_counter)
