"""The torch methods' paths for a GPU, as far as a CPU can follow them."""

import contextlib

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

import linktrial
from linktrial import neural

TRANSFORMER = {"layers": 1, "width": 8, "heads": 2, "feedforward": 8, "pretraining": 64, "finetuning": 64}
METHODS = [
    ("distance-mlp", {"dimensions": 8, "epochs": 1, "batch_size": 256}),
    ("gnn", {"epochs": 1, "windows": 1, "topics": 4}),
    ("science4cast-baseline", {"steps": 3}),
    ("embedding-transformer", {**TRANSFORMER, "dimensions": 8, "head_epochs": 1}),
    ("embedding-transformer", {**TRANSFORMER, "dimensions": 8, "joint": True}),
    ("xlmr-pair", {"max_train_pairs": 32}),
    ("embedding-cosine", {}),
]


class Elsewhere(TorchFunctionMode):
    """Holds torch's `meta` device to the rules of CUDA and MPS. It has no values, so they are made up."""

    def __init__(self):
        super().__init__()
        self.used = False

    def __torch_function__(self, function, types, arguments=(), options=None):
        name = getattr(function, "__name__", "")
        tensors = [one for one in tree_leaves((arguments, options)) if isinstance(one, torch.Tensor)]
        if any(one.is_meta for one in tensors):
            self.used, first = True, tensors[0]
            assert not any(one.is_meta and one.dtype == torch.float64 for one in tensors), "MPS lacks float64"
            if name in ("__bool__", "__float__", "item"):
                return True if name == "__bool__" else 1.0
            if name == "cpu" or (name == "to" and "cpu" in arguments[1:]):
                return torch.rand(first.shape).to(first.dtype)
            if name == "numpy" and options:  # force=True
                return torch.rand(first.shape).numpy()
            mixes = name in ("to", "copy_", "_has_compatible_shallow_copy_type")
            if not (mixes or (name == "__getitem__" and first.is_meta)):
                assert all(one.is_meta or not one.ndim for one in tensors), f"{name} on two devices"
        return function(*arguments, **options or {})


@pytest.fixture
def fit_and_score(tiny_encoder, empty_cache):
    def call(name, settings):
        kind = linktrial.registry.methods.get(name)
        encoders = {key: tiny_encoder for key in ("model", "text_model") if key in kind.Config.model_fields}
        method = kind(kind.Config(**settings, **encoders))
        problem = linktrial.load_dataset(
            "demo", options={"nodes": 100, "events": 600, "pairs": 100}
        ).problem()
        method.fit(problem.training)
        return method.score(problem.graph, problem.rows.pairs)

    return call


@pytest.mark.parametrize(("name", "settings"), METHODS)
def test_no_tensor_stays_on_the_cpu(fit_and_score, monkeypatch, name, settings):
    monkeypatch.setattr(neural, "pick_device", lambda _: torch.device("meta"))
    # Neither knows the meta device.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    monkeypatch.setattr(torch.optim.AdamW, "step", lambda _: None)
    with Elsewhere() as mode:
        assert fit_and_score(name, settings).shape == (100,)
    assert mode.used


def test_sentences_are_encoded_on_the_runs_device(bench, tiny_encoder, empty_cache):
    command = (
        "run",
        "--method",
        "embedding-cosine",
        "--dataset",
        "demo",
        "--set",
        f"text_model={tiny_encoder}",
    )
    status, _, err = bench(*command, "--device", "cuda:99")
    assert (status, "'cuda:99' is not available" in err) == (2, True)


@pytest.mark.parametrize(("name", "settings"), METHODS)
def test_bfloat16_ranks_as_float32_does(fit_and_score, monkeypatch, name, settings):
    found = []
    for bf16 in (False, True):
        monkeypatch.setattr(neural, "has_bf16", lambda _, bf16=bf16: bf16)
        linktrial.cache.clear()
        found.append(fit_and_score(name, settings))
    assert not np.array_equal(*found)
    assert np.corrcoef(found)[0, 1] > 0.95
