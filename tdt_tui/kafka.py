"""What tdt's Kafka consumer and producer share."""

import logging
import os
from importlib.util import find_spec
from typing import Any

from tdt_tui.credentials import hide
from tdt_tui.errors import ConfigError

_PREFIX = "TDT_KAFKA_"
_SECRET_WORDS = ("password", "secret", "key.pem", "jaas", "passphrase", "oauthbearer.config")

_log = logging.getLogger("tdt.kafka")
_log.addHandler(logging.NullHandler())  # librdkafka would otherwise write over the dashboard.


def client_settings(brokers: str) -> dict[str, Any]:
    """`TDT_KAFKA_SASL_PASSWORD` sets librdkafka's `sasl.password`, and so on."""
    if not find_spec("confluent_kafka"):
        raise ConfigError("Kafka needs one more library: pip install confluent-kafka")
    settings: dict[str, Any] = {"client.id": "tdt"}
    for variable, value in os.environ.items():
        if variable.startswith(_PREFIX):
            name = variable.removeprefix(_PREFIX).lower().replace("_", ".")
            settings[name] = hide(value) if any(word in name for word in _SECRET_WORDS) else value
    return settings | {"bootstrap.servers": brokers.removeprefix("kafka://"), "logger": _log}
