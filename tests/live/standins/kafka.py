"""librdkafka's mock cluster: a real listener on loopback, whose topics have four partitions."""

import time

import msgspec
from confluent_kafka import Consumer, Producer, TopicPartition

PARTITIONS = 4


class Cluster:
    def __init__(self):
        self.producer = Producer({"test.mock.num.brokers": 1, "log_level": 0, "message.max.bytes": 5_000_000})
        (broker,) = self.producer.list_topics(timeout=10).brokers.values()
        self.url = f"{broker.host}:{broker.port}"

    def send(self, topic, records, partitions=PARTITIONS):
        for at, record in enumerate(records):
            value = record if isinstance(record, bytes) else msgspec.json.encode(record)
            self.producer.produce(topic, value, partition=at % partitions)
        self.producer.flush()

    def committed(self, topic, group):
        consumer = self._consumer(group)
        found = consumer.committed([TopicPartition(topic, number) for number in range(PARTITIONS)], 10)
        consumer.close()
        return sum(max(place.offset, 0) for place in found)

    def read(self, topic, count):
        consumer, found, deadline = self._consumer("reader"), [], time.monotonic() + 30
        consumer.assign([TopicPartition(topic, number, 0) for number in range(PARTITIONS)])
        while len(found) < count and time.monotonic() < deadline:
            found += consumer.consume(100, 0.05)
        consumer.close()
        return found

    def _consumer(self, group):
        return Consumer({"bootstrap.servers": self.url, "group.id": group, "fetch.wait.max.ms": 20, "log_level": 0})
