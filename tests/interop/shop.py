"""An application on RabbitMQ that speaks AMQP 0-9-1, to make queues and to judge what arrives.

shop.py PORT MANAGEMENT_PORT build
shop.py PORT MANAGEMENT_PORT publish EXCHANGE KEY PROPERTIES_AS_JSON [USER]
shop.py PORT MANAGEMENT_PORT send QUEUE KIND...
shop.py PORT MANAGEMENT_PORT reject|take|park|look|compare|overfill QUEUE
"""
import base64
import datetime
import decimal
import http.client
import json
import sys

import pika

port, management_port, command, *arguments = sys.argv[1:]


def put(path, body):
    api = http.client.HTTPConnection("127.0.0.1", int(management_port))
    login = base64.b64encode(b"guest:guest").decode()
    api.request("PUT", "/api/" + path, json.dumps(body),
                {"Authorization": "Basic " + login, "Content-Type": "application/json"})
    assert api.getresponse().status in (201, 204)


def connect(user="guest"):
    channel = pika.BlockingConnection(pika.ConnectionParameters(
        "127.0.0.1", int(port), credentials=pika.PlainCredentials(user, "guest"))).channel()
    channel.confirm_delivery()
    return channel


def build():
    channel = connect()
    is_old = channel.connection._impl.server_properties["version"].startswith("3.")

    def queue(name, *bindings, **settings):
        channel.queue_declare(name, durable=True, arguments={
            "x-" + key.replace("_", "-"): value
            for key, value in settings.items() if value is not None})
        for exchange, key in bindings:
            channel.queue_bind(name, exchange, key)

    for name, kind in [("shop", "topic"), ("dlx", "topic"), ("common", "fanout"), ("two", "fanout")]:
        channel.exchange_declare(name, kind, durable=True)
    queue("orders", ("shop", "order.*"), dead_letter_exchange="", dead_letter_routing_key="orders.dead")
    queue("orders.dead")
    queue("audit", ("shop", "order.#"))
    queue("bills", ("shop", "bill.due"))
    queue("bills.dead", ("dlx", "bill.#"))
    queue("carbon", ("shop", "carbon"), dead_letter_exchange="dlx")
    queue("carbon.dead", ("dlx", "carbon"))
    queue("onlooker")
    channel.queue_declare("fleeting", durable=True, auto_delete=True)
    queue("order.old")
    for name in "mail", "sms":
        queue(name, dead_letter_exchange="common")
    queue("undelivered", ("common", ""))
    queue("jobs", dead_letter_exchange="", dead_letter_routing_key="jobs.wait")
    queue("jobs.wait", message_ttl=1, dead_letter_exchange="", dead_letter_routing_key="jobs")
    queue("parked")
    queue("split", dead_letter_exchange="two")
    for name in "left", "right":
        queue(name, ("two", ""))
    for name, limit in [("free", None if is_old else -1), ("limited", 5), ("usual", 20 if is_old else None),
                        ("overruled", None if is_old else -1), ("tight", 2)]:
        queue(name, dead_letter_exchange="", dead_letter_routing_key=name + ".dead")
        queue(name + ".dead", queue_type="quorum", delivery_limit=limit)
    put("policies/%2F/billing", {"pattern": "^bills$", "definition": {"dead-letter-exchange": "dlx"}})
    put("policies/%2F/careful", {"pattern": "^overruled.dead$", "definition": {"delivery-limit": 5}})
    put("users/till", {"password": "guest", "tags": ""})
    put("permissions/%2F/till", {"configure": "", "write": ".*", "read": ""})


def publish(exchange, key, properties, user="guest"):
    connect(user).basic_publish(exchange, key, b"{}", pika.BasicProperties(**json.loads(properties)))


def nested(depth):
    return [nested(depth - 1)] if depth else 1


HEADERS = {
    "deep": {"deep": nested(110)},
    "large": {"large": "x" * 130_700},
    "plain": {"n": 7},
    "nested": {"nested": {"a": 1, "b": {"c": [True, None]}}, "list": [1, "two"], "x-own": {"k": [2]}},
    "decimal": {"price": decimal.Decimal("-1.5")},
    "odd": {"long": "x" * 300, "bytes": b"\xff\x00", "big": 2 ** 40, "Case": 1, "case": 2,
            "when": datetime.datetime(2026, 1, 2, 3, 4, 5)},
}


def properties_of(kind, key):
    return pika.BasicProperties(
        content_type="application/json", content_encoding="identity", delivery_mode=1, priority=3,
        correlation_id="urn:uuid:1b4e28ba-2fa1-11d2-883f-0016d3cca427", reply_to="answers",
        message_id=key, timestamp=1790000000, type="OrderPlaced", app_id="till",
        headers={"ProcessName": "P", "PrimaryKey": key, **HEADERS[kind]})


def send(queue, *kinds):
    channel = connect()
    for place, kind in enumerate(kinds):
        key = f"{kind} {place}"
        channel.basic_publish("", queue, key.encode(), properties_of(kind, key))


def overfill(queue):
    """Its headers leave no room for the user's name, which a copy must put among them."""
    connect("till").basic_publish("", queue, b"{}", pika.BasicProperties(
        user_id="till", headers={"large": "x" * 131_020}))


def compare(queue):
    """Says of each message from send() what it has lost. Weir adds headers and gives a new id."""
    for channel, delivery, got, body in messages_of(queue):
        sent = properties_of(body.decode().split()[0], body.decode())
        lost = [name for name, value in vars(sent).items()
                if name not in ("headers", "message_id") and getattr(got, name) != value]
        lost += [name for name, value in sent.headers.items() if got.headers.get(name) != value]
        print(json.dumps(" ".join([body.decode(), *lost])))
        channel.basic_ack(delivery.delivery_tag)


def look(queue):
    for _ in messages_of(queue):
        pass


def messages_of(queue):
    channel = connect()
    for _ in range(channel.queue_declare(queue, passive=True).method.message_count):
        yield (channel, *channel.basic_get(queue))
    channel.connection.close()


def reject(queue):
    for channel, delivery, _, _ in messages_of(queue):
        channel.basic_reject(delivery.delivery_tag, requeue=False)


def park(queue):
    for channel, delivery, properties, body in messages_of(queue):
        channel.basic_publish("", "parked", body, properties)
        channel.basic_ack(delivery.delivery_tag)


def take(queue):
    for channel, delivery, properties, _ in messages_of(queue):
        print(json.dumps({"key": delivery.routing_key, **vars(properties)}, default=str))
        channel.basic_ack(delivery.delivery_tag)


def declare(queue, settings, *exchange_and_key):
    channel = connect()
    channel.queue_declare(queue, durable=True, arguments=json.loads(settings))
    if exchange_and_key:
        channel.queue_bind(queue, *exchange_and_key)


def exists(queue):
    try:
        connect().queue_declare(queue, passive=True)
        print("true")
    except pika.exceptions.ChannelClosedByBroker:
        print("false")


def watcher():
    """Adds a user who may see policies, but not make them."""
    put("users/watcher", {"password": "guest", "tags": "management"})
    put("permissions/%2F/watcher", {"configure": ".*", "write": ".*", "read": ".*"})


globals()[command](*arguments)
