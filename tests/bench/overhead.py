"""What recording costs at default settings, beside a bare CUPTI client and other profilers.

usage: overhead.py [launches] [parts] [memory] [gpt2]

Runs are interleaved and their medians compared. Exits with 1 if a target is missed.
`parts` has no target: it goes from the bare client to curoof step by step, to place a cost.
"""

import pathlib
import random
import statistics
import sys

from peers import Gpt2, harness, in_turn, json_line, main, ratio, target

ROUNDS = 15
GPT2_ROUNDS = 5
MEGABYTE = 1e6
STEPS = ["callback", "memory", "small", "pool", "flush", "read"]  # see bare_client.c


def curoof(*options):
    return [*harness.recorder("r"), "--no-probe", *options]


def bare(*extras):
    return ["env", f"BARE_CLIENT={','.join(extras)}", f"CUDA_INJECTION64_PATH={harness.program('bare_client.so')}"]


def stopping(prefix):
    return ["env", "LAUNCHES_STOP=1", *prefix]


def launch_loop(prefix, launches, replays):
    done = harness.run(*prefix, harness.program("launches"), launches, replays, status=None)
    return json_line(done.stdout)


def interleave(ways):
    """The result of each run, for a launch and for a node. No way always follows another."""
    results = {unit: {way: [] for way in ways} for unit in ("launch", "node")}
    for number in range(ROUNDS):
        for way in random.Random(number).sample(list(ways), len(ways)):
            result = launch_loop(ways[way], 100000, 100)
            for unit, runs in results.items():
                runs[way].append(result[unit])
        # For a run that is cut short.
        for unit, runs in results.items():
            latest = ", ".join(f"{way.strip()} {values[-1]['ns']:.0f}" for way, values in runs.items())
            print(f"round {number + 1} of {ROUNDS}, ns a {unit}: {latest}", file=sys.stderr, flush=True)
    return results


def times(runs):
    return {way: [result["ns"] for result in results] for way, results in runs.items()}


def show(title, runs, unit):
    for way, values in runs.items():
        print(f"{title:8} {way:22} {statistics.median(values):9.1f} {unit}  ({min(values):.1f} to {max(values):.1f})")
    medians = {way: statistics.median(values) for way, values in runs.items()}
    return {way: median - medians["untraced"] for way, median in medians.items()}, medians["untraced"]


def launches():
    ways = {
        "untraced": [], "bare": bare(), "curoof": curoof(), "paused": curoof("--paused"),
        "stopped": stopping(curoof()), "started, stopped": stopping(curoof("--profile-from-start=off")),
        "whole": curoof("--graphs=whole"), "nsys": harness.nsys(),
    }
    results = interleave(ways)
    added, base = show("launch", times(results["launch"]), "ns")
    target("added to a launch, over Nsight Systems", ratio(added["curoof"], added["nsys"]), 0.85)
    target("added to a launch, over the bare client", ratio(added["curoof"], added["bare"]), 1.15)
    target("added to a launch while paused, over untraced", added["paused"] / base, 0.05)
    target("added to a launch after a stop, over untraced", added["stopped"] / base, 0.05)
    target("added to a launch after a start and a stop, over untraced", added["started, stopped"] / base, 0.05)
    added, base = show("node", times(results["node"]), "ns")
    target("added to a graph node, over the bare client", ratio(added["curoof"], added["bare"]), 1.15)
    target("added to a whole replay, over untraced", added["whole"] / base, 0.05)


def show_batches(title, runs):
    """Medians over the runs: what the launching thread met in a batch, and then each batch's time."""
    print(f"{title:8} {'':22} ns in calls    faults    sleeps   ns in each batch")
    for way, results in runs.items():
        timed = [result["batches"][1:] for result in results]
        met = [
            statistics.median(statistics.mean(batch[key] for batch in run) for run in timed)
            for key in ("calling_ns", "faults", "sleeps")
        ]
        each = [statistics.median(batch["ns"] for batch in same) for same in zip(*timed)]
        print(f"{title:8} {way:22}  ", *(f"{value:9.1f}" for value in met), " ", *(f"{ns:.0f}" for ns in each))


def parts():
    ways = {
        "untraced": [], "bare, paused": bare("paused"), "  and subscribed": bare("paused", "subscribe"),
        "bare, stopped": stopping(bare("follows")), "bare, started, stopped": stopping(bare("paused", "follows")),
        "bare, whole graphs": bare("graphs"), "bare, peer copies": bare("peers"), "bare": bare(),
    }
    ways |= {f"  and {step}": bare(*STEPS[: i + 1]) for i, step in enumerate(STEPS)}
    ways |= {"curoof, no samples": curoof("--no-sample"), "curoof": curoof()}
    for unit, runs in interleave(ways).items():
        show(unit, times(runs), "ns")
        show_batches(unit, runs)


def memory():
    theirs = launch_loop(bare(), 100000, 1000)
    ours = launch_loop(curoof(), 100000, 27300)
    peak = [max(batch["host_bytes"] for part in run.values() for batch in part["batches"]) for run in (ours, theirs)]
    target("MB of host memory beyond the bare client", (peak[0] - peak[1]) / MEGABYTE, 64)
    first, last = ours["node"]["batches"][0], ours["node"]["batches"][-1]
    kernels = ours["node"]["kernels"] + ours["launch"]["kernels"]
    gained = last["host_bytes"] - first["host_bytes"]
    target(f"MB of host memory gained over {kernels:,} launches", gained / MEGABYTE, 16)
    target("MB of device memory gained", (last["device_bytes"] - first["device_bytes"]) / MEGABYTE, 16)
    size = sum(path.stat().st_size for path in pathlib.Path("r.curoof").glob("*.trace"))
    target("bytes for a launch from a graph", size / kernels, 24)
    result = harness.report("r")
    target("launches missing or to spare", abs(kernels - sum(kernel["calls"] for kernel in result["kernels"])), 0)


def gpt2():
    runs = []
    for number in range(GPT2_ROUNDS):
        ways = {
            "untraced": ([],), "curoof": (harness.recorder(f"r{number}"),),
            "torch.profiler": ([], "--torch-profiler"), "nsys": (harness.nsys(),),
        }
        runs += [Gpt2(*words, "--steps", 32) for words in ways.values()]
    steps = [1e3 * result["step_s"] for result in in_turn(runs)]
    added, _ = show("GPT-2", {way: steps[i :: len(ways)] for i, way in enumerate(ways)}, "ms")
    target("added to a step, over Nsight Systems", ratio(added["curoof"], added["nsys"]), 0.45)
    target("added to a step, over torch.profiler", ratio(added["curoof"], added["torch.profiler"]), 0.65)


main({"launches": launches, "parts": parts, "memory": memory, "gpt2": gpt2})
