"""Prints how many placements the first turn has, and the least CPU seconds that listing took."""

import json
import sys
import time

from game import read_state

start, turn = json.loads(sys.stdin.readline()), json.loads(sys.stdin.readline())
times = []
for _ in range(5):
    state = read_state(start, turn)
    began = time.process_time()
    count = len(list(state.placements()))
    times.append(time.process_time() - began)
print(count, min(times), file=sys.stderr)
