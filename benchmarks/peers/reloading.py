"""An application whose bundle is replaced under it. Prints its longest pause, or how its memory grows.

Usage: reloading.py pause|memory RELOADS COMPANY ONE.json OTHER.json
"""

import os
import re
import sys
import time
from pathlib import Path
from threading import Event, Thread

from profile_loader import load

measure, reloads, company, *bundles = sys.argv[1:]
live, done, seen = Path("live.json"), Event(), {}


def put(bundle: str) -> None:
    os.link(bundle, "next.json")
    os.replace("next.json", live)


def served() -> str:
    return str(profiles.resolve(company=company, context={"plan": 0}).record["bundle"])


def serve() -> None:
    while not done.wait(0.001):
        seen["digest"] = served()


def reload(count: int) -> None:
    for number in range(1, count + 1):
        before = seen["digest"]
        put(bundles[number % 2])
        while seen["digest"] == before:
            time.sleep(0.05)
        time.sleep(0.05)


def longest_pause() -> float:
    longest, last = 0.0, time.perf_counter()
    replacing = Thread(target=reload, args=(int(reloads),))
    replacing.start()
    while replacing.is_alive():
        time.sleep(0.001)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    return longest


def resident() -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


live.unlink(missing_ok=True)
put(bundles[0])
profiles = load(live, reload_every=0.01)
seen["digest"] = served()
first = resident()
for _ in range(8 if measure == "memory" else 1):
    Thread(target=serve).start()
try:
    if measure == "memory":
        reload(int(reloads))
        print(first, resident())
    else:
        print(longest_pause())
finally:
    done.set()
