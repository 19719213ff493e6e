"""Plays 2048 by keeping the large tiles in the bottom left corner."""

import json
import sys

PREFERENCE = ["down", "left", "right", "up"]

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"action": "ready"}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"direction": min(message["legal"], key=PREFERENCE.index)}), flush=True)
