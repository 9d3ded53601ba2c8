import numpy as np
import pytest

from linktrial import Graph, InputError
from linktrial_methods.text_cosine import EmbeddingCosine, TfidfCosine


@pytest.mark.parametrize("kind", [TfidfCosine, EmbeddingCosine])
def test_ranks_by_the_cleaned_or_the_raw_text(kind, tiny_encoder):
    markup = "{{" + "zu vo " * 20 + "}}"
    graph = Graph(4, [], texts=[f"{markup} ba de", "ba de", f"{markup} ko mi", "su"])
    model = {"text_model": tiny_encoder} if kind is EmbeddingCosine else {}
    pairs = np.array([(0, 1), (0, 2)])
    same_words, same_markup = kind(kind.Config(**model)).score(graph, pairs)
    assert same_markup < same_words == pytest.approx(1, abs=1e-3)
    same_words, same_markup = kind(kind.Config(clean=False, **model)).score(graph, pairs)
    assert same_markup > same_words


@pytest.mark.parametrize("kind", [TfidfCosine, EmbeddingCosine])
def test_needs_texts(kind):
    with pytest.raises(InputError, match="needs node texts"):
        kind().check_fit(Graph(2, []), "plain")
