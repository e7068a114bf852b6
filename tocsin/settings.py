"""Each setting is an environment variable, TOCSIN_NAME, and a flag, --name."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tocsin.errors import TocsinError
from tocsin.schemas.base import explain

MINILM = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
_DEBERTA = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0@8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True, frozen=True)

    db: Path = Field(Path("tocsin.db"), description="The SQLite file (default: tocsin.db).")
    device: str = Field("auto", description="auto, cpu, cuda or cuda:N.")
    encoder: str = Field(MINILM, description="The sentence encoder: a hub name or a folder.")
    nli: str = Field(_DEBERTA, description="The NLI model: a hub name or a folder.")
    classifier: Path | None = Field(None, description="The output of `tocsin train classifier`.")
    gate: Path | None = Field(None, description="The output of `tocsin train gate`.")
    causes: Path | None = Field(None, description="The output of `tocsin train causes`.")

    kafka: str | None = Field(None, description="Kafka's brokers, as host:port.")
    redis: SecretStr | None = Field(None, description="The URL of Redis.")
    elasticsearch: SecretStr | None = Field(None, description="The URL of Elasticsearch.")

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the environment. Whatever is given here, other than None, overrules it."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise TocsinError(f"a setting is wrong: {explain(error)}") from None
