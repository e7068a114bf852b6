"""The page and the HTTP API. Both read any store through its protocol."""
