"""Events without a publisher's words."""

from tocsin.exports.labels import headline
from tocsin.schemas.event import Event


def without_text(event: Event) -> Event:
    """The facts and the links alone, for sharing what was read under licence."""
    articles = [article.model_copy(update={"title": None}) for article in event.articles]
    kept = {"title": headline(event), "articles": articles}
    return event.model_copy(update={**kept, "sentences": [], "causes": [], "evidence": {}})
