from urllib.parse import urlsplit

from pydantic import SecretStr

ENCODE_IT = "with any / ? # or @ in the password percent-encoded"


def reveal_url(secret: SecretStr | None) -> str:
    """Raises ValueError, whose message may quote the password."""
    url = secret.get_secret_value().strip() if secret else ""
    # Such a character ends the host early, and part of the password would then be shown as one.
    if url.count("@") > urlsplit(url).netloc.count("@"):
        raise ValueError("the password is not percent-encoded")
    return url
