import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from linktrial import Encoder, InputError, Sequences, Texts

TEXT = st.lists(
    st.sampled_from(["ba", "kodo", "q7", " ", " ", "  ", "\x00" * 30, "字", ".", "<s>"]), max_size=60
)


@pytest.mark.parametrize(("family", "specials"), [("xlm-roberta", 4), ("bert", 3)])
def test_ids_equal_the_tokenizers_own_pair_encoding(make_encoder, family, specials):
    encoder, tokenizer = Encoder(make_encoder(family)), AutoTokenizer.from_pretrained(make_encoder(family))
    pairs = np.array([(i, j) for i in range(3) for j in range(3)])

    @settings(max_examples=100)
    @given(st.lists(TEXT.map("".join), min_size=3, max_size=3), st.integers(1, 20))
    def check(texts, half):
        limit = specials + 2 * half
        ends = ([texts[node] for node in end] for end in pairs.T)
        expected = tokenizer(*ends, truncation=True, max_length=limit, padding=True)
        for max_tokens in (limit, limit + 1):  # an odd place stays empty
            found = Sequences(encoder, Texts(texts), pairs, max_tokens, clean=False).batch(slice(None))
            assert {name: values.tolist() for name, values in found.items()} == dict(expected)

    check()


def test_each_node_is_tokenised_once_and_only_its_opening(tiny_encoder, monkeypatch):
    encoder, texts, seen = Encoder(tiny_encoder), Texts(["ba " * 100_000, "ko " * 100_000, "unused"]), []
    tokenizer = encoder.tokenizer

    class Spy:
        encode = tokenizer.encode

        def encode_batch_fast(self, starts, **options):
            seen.extend(starts)
            return tokenizer.encode_batch_fast(starts, **options)

    monkeypatch.setattr(encoder, "tokenizer", Spy())
    for pairs in ([(0, 1), (1, 0), (0, 0)], [(1, 1)]):
        Sequences(encoder, texts, np.array(pairs), 24, clean=True)
    assert len(seen) == 2
    assert max(map(len, seen)) < 200


@pytest.mark.parametrize("max_tokens", [5, 129])
def test_a_length_that_the_model_cannot_read_is_refused(tiny_encoder, max_tokens):
    with pytest.raises(InputError, match=f"{max_tokens} tokens"):
        Sequences(Encoder(tiny_encoder), Texts(["ba"]), np.array([(0, 0)]), max_tokens, clean=True)


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "tokenizer*"])
def test_an_incomplete_folder_is_named(tiny_encoder, tmp_path, lost):
    folder = Path(shutil.copytree(tiny_encoder, tmp_path / "incomplete", ignore=shutil.ignore_patterns(lost)))
    with pytest.raises(InputError, match="incomplete"):
        Encoder(str(folder)).network()


def test_weights_that_would_stay_random_are_refused(tiny_encoder, tmp_path):
    file = shutil.copytree(tiny_encoder, tmp_path / "part") / "model.safetensors"
    save_file({name: weight for name, weight in load_file(file).items() if "pooler" not in name}, file)
    Encoder(str(file.parent)).network()
    save_file({name: weight for name, weight in load_file(file).items() if "layer.1" not in name}, file)
    with pytest.raises(InputError, match="lacks 16 weights"):
        Encoder(str(file.parent)).network()
