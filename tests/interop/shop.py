"""An application on RabbitMQ that speaks AMQP 0-9-1, to make queues and to judge what arrives.

shop.py PORT MANAGEMENT_PORT build
shop.py PORT MANAGEMENT_PORT publish EXCHANGE KEY PROPERTIES_AS_JSON [USER]
shop.py PORT MANAGEMENT_PORT reject|take|park QUEUE
"""
import base64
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

    def queue(name, *bindings, **settings):
        channel.queue_declare(name, durable=True, arguments={
            "x-" + key.replace("_", "-"): value for key, value in settings.items()})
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
    for name in "mail", "sms":
        queue(name, dead_letter_exchange="common")
    queue("undelivered", ("common", ""))
    queue("jobs", dead_letter_exchange="", dead_letter_routing_key="jobs.wait")
    queue("jobs.wait", message_ttl=1, dead_letter_exchange="", dead_letter_routing_key="jobs")
    queue("parked")
    queue("split", dead_letter_exchange="two")
    for name in "left", "right":
        queue(name, ("two", ""))
    for name, limit in [("free", -1), ("limited", 5), ("overruled", -1)]:
        queue(name, dead_letter_exchange="", dead_letter_routing_key=name + ".dead")
        queue(name + ".dead", queue_type="quorum", delivery_limit=limit)
    put("policies/%2F/billing", {"pattern": "^bills$", "definition": {"dead-letter-exchange": "dlx"}})
    put("policies/%2F/careful", {"pattern": "^overruled.dead$", "definition": {"delivery-limit": 5}})
    put("users/till", {"password": "guest", "tags": ""})
    put("permissions/%2F/till", {"configure": "", "write": ".*", "read": ""})


def publish(exchange, key, properties, user="guest"):
    connect(user).basic_publish(exchange, key, b"{}", pika.BasicProperties(**json.loads(properties)))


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


{"build": build, "publish": publish, "reject": reject, "park": park, "take": take}[command](*arguments)
