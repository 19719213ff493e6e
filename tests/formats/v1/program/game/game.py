import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        rng = random.Random(int(message["seed"]))
        least = 5 if message["generator"] == "high" else 0
        slots = [None] * message["parameters"]["slots"]
    else:
        slot = message["move"].get("slot")
        if type(slot) is not int or not 0 <= slot < len(slots) or slots[slot] is not None:
            print(json.dumps({"illegal": {"rule": "no_slot", "message": "`slot` must be a free slot"}}), flush=True)
            continue
        slots[slot] = digit
    digit = rng.randint(least, 9)
    answer = {
        "score": sum(number * (held or 0) for number, held in enumerate(slots)),
        "view": {"digit": digit, "slots": slots},
        "board": ["".join("." if held is None else str(held) for held in slots)],
    }
    if None not in slots:
        answer["over"] = "full"
    print(json.dumps(answer), flush=True)
