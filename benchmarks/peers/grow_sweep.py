"""Copies the first trial of a sweep's stored state until the sweep has the given number."""

import json
import sys

state = json.load(sys.stdin)
first = state["content"]["members"][0]
state["content"]["members"] = [
    {**first, "trial": {**first["trial"], "number": number + 1}} for number in range(int(sys.argv[1]))
]
json.dump(state, sys.stdout)
