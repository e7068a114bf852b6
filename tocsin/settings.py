"""Each setting is an environment variable, TOCSIN_NAME, and a flag, --name."""

import difflib
import re
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from pydantic import Field, FilePath, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from tocsin.errors import TocsinError
from tocsin.schemas.base import explain

MINILM = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
# No preset changes the encoder: the linker's weights, and those of added types, are fitted to it.
_NLI = {
    "base": "MoritzLaurer/deberta-v3-base-zeroshot-v2.0@8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    "large": "MoritzLaurer/deberta-v3-large-zeroshot-v2.0@cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
}
_TILE_SERVER = re.compile(r"https?://(\{s\}\.)?[a-zA-Z0-9.-]+(:\d+)?/")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True, frozen=True)

    db: Path = Field(Path("tocsin.db"), description="The SQLite file (default: tocsin.db).")
    keep_days: int = Field(
        30, ge=0, le=100_000, description="Days to keep an article that no event cites (30)."
    )
    device: str = Field("auto", description="auto, cpu, cuda or cuda:N.")
    precision: Literal["fast", "full"] = Field(
        "fast", description="fast (mostly int8 on a CPU, float16 on a GPU), or full (float32)."
    )
    workers: int | None = Field(
        None,
        ge=1,
        le=256,
        description="Processes that analyse in `run` (default: by the hardware).",
    )
    preset: Literal["base", "large"] = Field(
        "base", description="base, or large for a larger NLI model. It is meant for a GPU."
    )
    encoder: str = Field(MINILM, description="The sentence encoder: a hub name or a folder.")
    nli: str = Field(
        default_factory=lambda chosen: _NLI[chosen.get("preset", "base")],
        description="The NLI model: a hub name or a folder. It overrules the preset.",
    )
    reader: Path | None = Field(None, description="The output of `tocsin train reader`.")
    groups: FilePath | None = Field(None, description="Your own list of groups and their names.")
    classifier: Path | None = Field(None, description="The output of `tocsin train classifier`.")
    gate: Path | None = Field(None, description="The output of `tocsin train gate`.")
    causes: Path | None = Field(None, description="The output of `tocsin train causes`.")
    linker: Path | None = Field(None, description="The output of `tocsin train linker`.")
    grouping: Path | None = Field(None, description="The output of `tocsin train grouping`.")
    kinds: Path | None = Field(None, description="The output of `tocsin train kinds`.")
    added: Path | None = Field(None, description="The output of `tocsin train added`.")
    everyday: Path | None = Field(None, description="The output of `tocsin train everyday`.")
    places: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("tocsin") / "places",
        description="The folder of `tocsin places add` (default: among the user's data).",
    )
    tiles: str | None = Field(
        None, description="A tile server for the map, as https://HOST/{z}/{x}/{y}.png."
    )
    tiles_credit: str = Field("", description="The credit that the tile server asks for.")

    kafka: str | None = Field(None, description="Kafka's brokers, as host:port.")
    redis: SecretStr | None = Field(None, description="The URL of Redis.")
    elasticsearch: SecretStr | None = Field(None, description="The URL of Elasticsearch.")
    prefix: str = Field(
        "tocsin",
        pattern=r"^[a-z0-9][a-z0-9-]{0,59}$",
        description="Begins the names of a deployment's topics, keys and indices.",
    )
    kafka_tls: bool | None = Field(
        None, description="Whether to reach Kafka over TLS (default: if there is a password)."
    )
    kafka_ca: FilePath | None = Field(None, description="Kafka's authority (PEM). Implies TLS.")
    kafka_cert: FilePath | None = Field(
        None, description="A client certificate with its key (PEM). Implies TLS."
    )
    kafka_user: str | None = Field(None, description="The name with which to sign in to Kafka.")
    kafka_password: SecretStr | None = Field(None, description="That user's password.")
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "PLAIN", description="PLAIN (the default), SCRAM-SHA-256 or SCRAM-SHA-512."
    )
    kafka_session_timeout: float = Field(
        10, ge=1, le=60, description="Seconds until a silent worker is replaced (default: 10)."
    )
    kafka_keep_days: int = Field(
        7, ge=0, le=100_000, description="Days to keep what has been read in Kafka (default: 7)."
    )
    elasticsearch_api_key: SecretStr | None = Field(None, description="An encoded API key.")
    elasticsearch_ca: FilePath | None = Field(None, description="Elasticsearch's authority (PEM).")
    metrics: str | None = Field(
        None,
        pattern=r"^[\w.-]+:\d{1,5}$",
        description="Where a worker serves /metrics and /health (default: 127.0.0.1:9464).",
    )
    dead_letter_limit: int = Field(
        100, ge=1, description="Dead letters, in twice as many messages, that halt a worker."
    )

    @field_validator("tiles")
    @classmethod
    def _is_tile_template(cls, template: str | None) -> str | None:
        if template is None:
            return None
        fields = set(re.findall(r"\{(.*?)\}", template.replace("{-y}", "{y}"))) - {"s", "r"}
        if fields != set("xyz") or not _TILE_SERVER.match(template):
            raise ValueError("write it as https://HOST/{z}/{x}/{y}.png, with any key in its query")
        return template

    def names_deployment(self) -> bool:
        """Whether the servers are set. Setting only some would silently address the file."""
        servers = ("kafka", "redis", "elasticsearch")
        unset = [f"TOCSIN_{name.upper()}" for name in servers if not getattr(self, name)]
        if 0 < len(unset) < len(servers):
            raise TocsinError(f"a deployment needs all three servers: set {' and '.join(unset)}")
        return not unset

    def of_the_file(self) -> Self:
        """These settings, addressing the file even if the servers are set."""
        return self.model_copy(update=dict.fromkeys(("kafka", "redis", "elasticsearch")))

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the environment. Whatever is given here, other than None, overrules it."""
        for name in sorted(given.keys() - cls.model_fields.keys()):
            close = difflib.get_close_matches(name, cls.model_fields, 1)
            advice = f"did you mean {close[0]}?" if close else "`tocsin --help` lists them"
            raise TocsinError(f"there is no setting {name!r}: {advice}")
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise TocsinError(f"a setting is wrong: {explain(error)}") from None
