"""An alert as plain text, for people."""

from urllib.parse import quote

from tocsin.schemas.alert import Alert
from tocsin.schemas.event import Citation

_MOST_SOURCES = 5
_LONGEST_LINE = 300


def as_text(alert: Alert) -> tuple[str, str]:
    """A title and a body."""
    lines = [_inert(line) for line in (alert.summary, alert.reason) if line]
    if alert.suggested_phrases:
        lines.append(_inert(f"Suggested phrases: {'; '.join(alert.suggested_phrases)}"))
    lines += ["", "Sources:", *map(_source, alert.articles[:_MOST_SOURCES])]
    if len(alert.articles) > _MOST_SOURCES:
        lines.append(f"and {len(alert.articles) - _MOST_SOURCES} more")
    return _inert(alert.title), "\n".join([*lines, "", f"Alert {alert.id}"])


def _source(article: Citation) -> str:
    name = ": ".join(filter(None, [article.source, article.title]))
    line = f"- {_inert(name or f'article {article.id or article.key}')}"
    if article.url and article.url.lower().startswith(("http://", "https://")):
        return f"{line} {quote(article.url, safe=':/?#&=%+,;!$')}"
    return line


def _inert(text: str) -> str:
    """One line, which can neither start a mail header nor ping a whole chat room."""
    shown = "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
    line = " ".join(shown.split())
    if len(line) > _LONGEST_LINE:
        line = line[:_LONGEST_LINE] + "…"
    return line.replace("@", "@\u200b")
