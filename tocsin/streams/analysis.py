from tocsin.settings import Settings
from tocsin.stages.analyse.analyser import Analyser
from tocsin.stages.protocols import EmbeddingCache


def open_analyser(settings: Settings, cache: EmbeddingCache) -> Analyser:
    from tocsin.models.suite import TransformerModels

    return Analyser(TransformerModels(settings), cache)
