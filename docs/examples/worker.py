import json
import sys

for line in sys.stdin:
    message: dict = json.loads(line)
    if "body" in message:
        answer: dict = {"outcome": "complete", "outputs": [{"body": message["body"].upper()}]}
    else:
        answer = {"outcome": "dead-letter", "reason": "NotText", "description": "It is binary."}
    print(json.dumps({"id": message["id"], **answer}), flush=True)
