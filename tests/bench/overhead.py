"""What recording costs at default settings, beside a bare CUPTI client and other profilers.

usage: overhead.py [launches] [parts] [memory] [gpt2] [decode] [stacks]

Runs are interleaved and their medians compared. Exits with 1 if a target is missed.
`parts` has no target: it goes from the bare client to curoof step by step, to place a cost.
"""

import collections
import pathlib
import random
import statistics
import sys

from peers import Gpt2, Llama, alternate, harness, json_line, main, ratio, target

LAUNCH_ROUNDS = 31
PARTS_ROUNDS = 15
GPT2_GROUPS, GPT2_TURNS, GPT2_TURN_STEPS = 2, 15, 8
DECODE_COPIES, DECODE_TURNS, DECODE_TOKENS = 3, 16, 48
RESAMPLES = 2000
MEGABYTE = 1e6
STEPS = ["callback", "memory", "small", "pool", "flush", "read", "dropped"]  # see bare_client.c


def curoof(*options):
    return [*harness.recorder("r"), "--no-probe", *options]


def bare(*extras):
    return ["env", f"BARE_CLIENT={','.join(extras)}", f"CUDA_INJECTION64_PATH={harness.program('bare_client.so')}"]


def stopping(prefix):
    return ["env", "LAUNCHES_STOP=1", *prefix]


def launch_loop(prefix, launches, replays):
    done = harness.run(*prefix, harness.program("launches"), launches, replays, status=None)
    return json_line(done.stdout)


def interleave(ways, rounds):
    """The result of each run, for a launch and for a node. No way always follows another."""
    results = {unit: {way: [] for way in ways} for unit in ("launch", "node")}
    for number in range(rounds):
        for way in random.Random(number).sample(list(ways), len(ways)):
            result = launch_loop(ways[way], 100000, 100)
            for unit, runs in results.items():
                runs[way].append(result[unit])
        # For a run that is cut short.
        for unit, runs in results.items():
            latest = ", ".join(f"{way.strip()} {values[-1]['ns']:.0f}" for way, values in runs.items())
            print(f"round {number + 1} of {rounds}, ns a {unit}: {latest}", file=sys.stderr, flush=True)
    return results


def times(runs):
    return {way: [result["ns"] for result in results] for way, results in runs.items()}


def show(title, runs, unit, digits=1):
    for way, values in runs.items():
        spread = f"{min(values):.{digits}f} to {max(values):.{digits}f}"
        print(f"{title:8} {way:22} {statistics.median(values):9.{digits}f} {unit}  ({spread})")


def share(runs, way, peer, base):
    """The time that a way adds, over what a peer adds; or over the untraced time, if that is the peer."""
    before, ours, theirs = (statistics.median(runs[name]) for name in (base, way, peer))
    return ratio(ours - before, theirs if peer == "untraced" else theirs - before)


def show_resamples(shares):
    shares.sort()
    tail = RESAMPLES // 20
    print(f"       90% of resamples: {shares[tail]:.3g} to {shares[-1 - tail]:.3g}")


def compare(name, runs, way, peer, limit, base="untraced"):
    """Judges the share by all rounds. Rounds drawn at random then show how far a repeat may differ."""
    target(name, share(runs, way, peer, base), limit)
    draw, rounds = random.Random(0), range(len(runs[way]))
    shares = []
    for _ in range(RESAMPLES):
        picks = draw.choices(rounds, k=len(rounds))
        shares.append(share({key: [values[i] for i in picks] for key, values in runs.items()}, way, peer, base))
    show_resamples(shares)


def launches():
    ways = {
        "untraced": [], "bare": bare(), "curoof": curoof(), "paused": curoof("--paused"),
        "stopped": stopping(curoof()), "started, stopped": stopping(curoof("--profile-from-start=off")),
        "whole": curoof("--graphs=whole"), "nsys": harness.nsys(), "no context": curoof("--no-context"),
    }
    results = interleave(ways, LAUNCH_ROUNDS)
    runs = times(results["launch"])
    show("launch", runs, "ns")
    compare("added to a launch, over Nsight Systems", runs, "curoof", "nsys", 0.85)
    compare("added to a launch, over the bare client", runs, "curoof", "bare", 1.15)
    compare("added to a launch without context, over Nsight Systems", runs, "no context", "nsys", 0.85)
    compare("added to a launch without context, over the bare client", runs, "no context", "bare", 1.15)
    compare("added to a launch while paused, over untraced", runs, "paused", "untraced", 0.05)
    compare("added to a launch after a stop, over untraced", runs, "stopped", "untraced", 0.05)
    compare("added to a launch after a start and a stop, over untraced", runs, "started, stopped", "untraced", 0.05)
    runs = times(results["node"])
    show("node", runs, "ns")
    compare("added to a graph node, over the bare client", runs, "curoof", "bare", 1.15)
    compare("added to a whole replay, over untraced", runs, "whole", "untraced", 0.05)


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
    for unit, runs in interleave(ways, PARTS_ROUNDS).items():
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
    """A round is the mean step of one turn."""
    turns = ["--steps", (GPT2_TURNS + 1) * GPT2_TURN_STEPS, "--turn", GPT2_TURN_STEPS]
    groups = [
        {
            "untraced": Gpt2([], *turns), "curoof": Gpt2(harness.recorder(f"r{number}"), *turns),
            "nsys": Gpt2(harness.nsys(), *turns), "torch.profiler": Gpt2([], *turns, "--torch-profiler"),
            "  with stacks": Gpt2([], *turns, "--torch-profiler", "--with-stacks"),
        }
        for number in range(GPT2_GROUPS)
    ]
    by_way = collections.defaultdict(list)
    for group in groups:
        for way, result in zip(group, alternate(list(group.values()), GPT2_TURNS)):
            seconds = result["seconds"]
            for first in range(GPT2_TURN_STEPS, len(seconds), GPT2_TURN_STEPS):
                by_way[way].append(1e3 * statistics.mean(seconds[first : first + GPT2_TURN_STEPS]))
    show("GPT-2", by_way, "ms")
    compare("added to a step, over Nsight Systems", by_way, "curoof", "nsys", 0.45)
    compare("added to a step, over torch.profiler", by_way, "curoof", "torch.profiler", 0.65)
    compare("added to a step, over torch.profiler with stacks and shapes", by_way, "curoof", "  with stacks", 0.25)


def decode():
    """A round is one request, so the periods of watching count."""
    turns = ["--steps", DECODE_TURNS + 1, "--turn", 1, "--tokens", DECODE_TOKENS]
    runs = []
    for number in range(DECODE_COPIES):
        tracing = ["--no-sample", "--no-probe"]
        runs += [
            ("untraced", Llama([], *turns)),
            ("no context", Llama([*harness.recorder(f"n{number}"), *tracing, "--no-context"], *turns)),
            ("curoof", Llama([*harness.recorder(f"r{number}"), *tracing], *turns)),
        ]
    by_way = collections.defaultdict(list)
    for (way, _), result in zip(runs, alternate([run for _, run in runs], DECODE_TURNS)):
        by_way[way] += [1e3 * seconds / DECODE_TOKENS for seconds in result["seconds"][1:]]
    show("a token", by_way, "ms", digits=2)
    compare("added by context, over untraced", by_way, "curoof", "untraced", 0.05, base="no context")


def stacks():
    """A round is a step with the stack sampler and one without, in one process."""
    parking = {"LD_PRELOAD": harness.program("park.so")}
    runs = json_line(harness.run(*curoof("--no-sample"), *harness.python("sampled_gpt2.py"), env=parking).stdout)
    sums = {way: {key: sum(step[key] for step in steps) for key in steps[0]} for way, steps in runs.items()}
    by_way = {way: [step["ns"] / 1e6 for step in steps] for way, steps in runs.items()}
    show("GPT-2", by_way, "ms", digits=2)
    target("ticks of the sampler in a step", sums["sampled"]["ticks"] / len(runs["sampled"]), 1, least=True)
    target("ticks while it is parked, over those", ratio(sums["parked"]["ticks"], sums["sampled"]["ticks"]), 0.05)
    print(f"       its thread uses {sums['sampled']['cpu_ns'] / sums['sampled']['ns']:.2%} of a core")
    added = [ours / theirs - 1 for ours, theirs in zip(by_way["sampled"], by_way["parked"])]
    target(f"added by stack sampling, median of {len(added)} pairs", statistics.median(added), 0.01)
    draw = random.Random(0)
    show_resamples([statistics.median(draw.choices(added, k=len(added))) for _ in range(RESAMPLES)])


main({"launches": launches, "parts": parts, "memory": memory, "gpt2": gpt2, "decode": decode, "stacks": stacks})
