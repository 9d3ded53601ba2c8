"""Methods that rank pairs by how alike their texts are, with nothing to fit."""

from linktrial import FeatureSettings, Graph, Method, Pairs, Scores, Settings, setting


class _Cleaning(Settings):
    clean: bool = setting(True, "Remove markup and punctuation from texts.")


class _TextCosine(Method):
    requires = ("texts",)

    def feature_settings(self) -> FeatureSettings:
        return FeatureSettings(**dict(self.config))

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return self.matrix(graph, pairs).sum(axis=1)


class TfidfCosine(_TextCosine):
    """The cosine between the two texts' TF-IDF vectors."""

    name = "tfidf-cosine"
    features = ("tfidf-cosine",)

    class Config(_Cleaning):
        pass


class EmbeddingCosine(_TextCosine):
    """The cosine between the two texts' sentence embeddings."""

    name = "embedding-cosine"
    features = ("text-embedding-cosine",)

    class Config(_Cleaning):
        text_model: str = setting(FeatureSettings.model_fields["text_model"].default, "The sentence encoder.")
