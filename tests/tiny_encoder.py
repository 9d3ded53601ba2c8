"""Tiny random encoders, built on the spot, so that no test downloads a model."""

import functools
import string

import pytest

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
PIECES = [*string.ascii_lowercase, *string.digits, *SYLLABLES]


def _tokenizer(family):
    import transformers

    if family == "xlm-roberta":
        words = ["<s>", "<pad>", "</s>", "<unk>", "▁", *PIECES, *(f"▁{piece}" for piece in PIECES), "<mask>"]
        return transformers.XLMRobertaTokenizer(vocab=[(word, -1.0) for word in words], model_max_length=128)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PIECES, *(f"##{piece}" for piece in PIECES)]
    return transformers.BertTokenizer(vocab={word: k for k, word in enumerate(words)}, model_max_length=128)


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Gives the folder of an encoder of a family, such as "xlm-roberta", "bert" or "distilbert"."""

    @functools.cache
    def make(family):
        import transformers

        from linktrial import neural

        folder, tokenizer = tmp_path_factory.mktemp(family), _tokenizer(family)
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(tokenizer),
            pad_token_id=tokenizer.pad_token_id,
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=130,
            type_vocab_size=2 if family == "bert" else 1,
            initializer_range=0.1,
            **{"hidden_dim" if family == "distilbert" else "intermediate_size": 64},
        )
        with neural.seeded(0):
            network = transformers.AutoModel.from_config(config)
            for name, weight in network.named_parameters():
                if name.endswith("bias"):  # zero biases would hide mistakes
                    weight.data.normal_(std=0.05)
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_encoder(make_encoder):
    """A folder for the settings `model` and `text_model`."""
    return make_encoder("xlm-roberta")
