"""Take secrets from the environment, and keep them out of messages and logs."""

import logging
import os
import re
from typing import Any
from urllib.parse import unquote

from tdt_tui.errors import ConfigError

_HIDDEN = "[hidden]"
# A password, or any part of an address that is long enough to be a key.
_KEY_IN_ADDRESS = re.compile(r"(?<=:)[^:/@]{4,}(?=@)|[\w%+~-]{12,}")
_secrets: list[str] = []


def token(variable: str, advice: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise ConfigError(f"set {variable} to {advice}")
    if not re.fullmatch(r"[!-~]+", value):
        raise ConfigError(f"{variable} holds spaces or other characters that no token has; set it to {advice}")
    return hide(value)


def address(written: str, setting: str) -> str:
    """A URL from the config, with each `${NAME}` filled in from the environment."""
    names = re.findall(r"\$\{(\w+)\}", written)
    for name in names:
        if not os.environ.get(name):
            raise ConfigError(f"{setting} needs the environment variable {name}, which is not set")
        written = written.replace(f"${{{name}}}", hide(os.environ[name].strip()))
    for key in _KEY_IN_ADDRESS.findall(written):
        hide(key)
        hide(unquote(key))
    return written


def hide(secret: str) -> str:
    """From now on, blank the secret in every log record of the process: libraries log headers at debug level."""
    if not _secrets:
        _scrub_logs()
    if secret and secret not in _secrets:
        _secrets[:] = sorted([*_secrets, secret], key=len, reverse=True)
    return secret


def scrubbed(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, _HIDDEN)
    return text


def _scrub_logs() -> None:
    make_record = logging.getLogRecordFactory()

    def make_scrubbed(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        written = logging.Formatter().format(record)
        if (clean := scrubbed(written)) != written:
            record.msg, record.args, record.exc_info, record.exc_text = clean, None, None, None
            record.message = clean
        return record

    logging.setLogRecordFactory(make_scrubbed)
