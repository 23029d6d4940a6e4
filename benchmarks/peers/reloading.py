"""An application whose bundle is replaced under it. Prints its longest pause, or how its memory grows.

Usage: reloading.py thread|loop|memory RELOADS COMPANY ONE.json OTHER.json
"""

import os
import re
import sys
import time
from pathlib import Path
from threading import Event, Thread

from profile_loader import load

measure, reloads, company, *bundles = sys.argv[1:]
if measure != "memory":  # It would flatter that ratio.
    import asyncio
live, done, seen = Path("live.json"), Event(), {}


def put(bundle: str) -> None:
    os.link(bundle, "next.json")
    os.replace("next.json", live)


def served() -> str:
    return str(profiles.resolve(company=company, context={"plan": 0}).record["bundle"])


def serve() -> None:
    while not done.wait(0.001):
        seen["digest"] = served()


async def serve_in_loop() -> None:
    while True:
        seen["digest"] = (await profiles.aresolve(company=company, context={"plan": 0})).record["bundle"]
        await asyncio.sleep(0.001)


def reload() -> None:
    for number in range(1, int(reloads) + 1):
        before = seen["digest"]
        put(bundles[number % 2])
        while seen["digest"] == before:
            time.sleep(0.05)
        time.sleep(0.05)


async def longest_pause() -> float:
    """Of this loop, while a thread or a task of its own serves, and so reloads."""
    serving = asyncio.create_task(serve_in_loop() if measure == "loop" else asyncio.to_thread(serve))
    longest, last = 0.0, time.perf_counter()
    replacing = Thread(target=reload, daemon=True)
    replacing.start()
    while replacing.is_alive() and not serving.done():
        await asyncio.sleep(0.001)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    done.set()
    if serving.done():
        serving.result()
    return longest


def resident() -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def growth() -> tuple[int, int]:
    first = resident()
    for _ in range(8):
        Thread(target=serve).start()
    try:
        reload()
        return first, resident()
    finally:
        done.set()


live.unlink(missing_ok=True)
put(bundles[0])
profiles = load(live, reload_every=0.01)
seen["digest"] = served()
print(*growth() if measure == "memory" else [asyncio.run(longest_pause())])
