import json
import sys

for line in sys.stdin:
    turn = json.loads(line)
    if turn["type"] == "start":
        print(json.dumps({"action": "ready"}), flush=True)
    elif turn["type"] == "turn":
        print(json.dumps({"slot": turn["slots"].index(None)}), flush=True)
