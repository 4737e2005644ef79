"""`curoof run --counters` beside Nsight Compute: the time that each adds, and their counts.

usage: counting.py [five] [gpt2] [settled]

Exits with 1 if a target is missed.
"""

import collections
import csv
import pathlib
import statistics
import time

from peers import Gpt2, harness, in_turn, main, ratio, target

ROOFLINE = [
    *("--section", "SpeedOfLight_RooflineChart", "--section", "SpeedOfLight_HierarchicalTensorRooflineChart"),
    *("--filter-mode", "per-launch-config", "-c", "1", "--log-file", "roofline.log"),
]
ROUNDS = 3
STEPS = 24
# Enough for counting to end, and for the counters to be given back.
SETTLED_STEPS = 100
LARGEST = 10
SASS = "sm__sass_thread_inst_executed_op_{}_pred_on.sum"
# Each takes Nsight Compute one pass, so that it replays nothing.
PASSES = {
    "dram": {"dram__bytes_read.sum": 1, "dram__bytes_write.sum": 1},
    "fp32": {SASS.format("fadd"): 1, SASS.format("fmul"): 1, SASS.format("ffma"): 2},
    "tensor_bf16": {"sm__ops_path_tensor_src_bf16_dst_fp32.sum": 1},
}


def seconds(*words):
    start = time.monotonic()
    harness.run(*words)
    return time.monotonic() - start


def five():
    work = [harness.program("five_kernels"), 40]
    ways = [[], [*harness.recorder("r"), "--no-probe", "--counters"], harness.ncu(*ROOFLINE)]
    # Reads each tool from disk.
    for way in ways:
        harness.run(*way, work[0], 1)
    rounds = [[seconds(*way, *work) for way in ways] for _ in range(ROUNDS)]
    plain, *profiled = (statistics.median(times) for times in zip(*rounds))
    ours, theirs = (total - plain for total in profiled)
    print(f"five kernels with 40 GiB: curoof adds {ours:.1f} s, Nsight Compute {theirs:.1f} s")
    target("time added, over Nsight Compute's", ratio(ours, theirs), 0.25)
    target("kernels counted", sum(is_counted(k) for k in harness.report("r")["kernels"]), 5, least=True)
    measured = pathlib.Path("roofline.log").read_text().count("==PROF== Profiling")
    target("kernels that Nsight Compute measured", measured, 5, least=True)


def is_counted(row):
    figures = [row["dram_bytes"], row["flops"].get("fp32"), row["flops"].get("tensor_bf16")]
    return all(figure and figure["source"] == "counted" for figure in figures)


def ncu_means(name):
    """The mean for a launch of each kernel, from one step."""
    with open(f"{name}.csv", encoding="utf-8") as log:
        rows = list(csv.DictReader(line for line in log if line.startswith('"')))
    launches = collections.defaultdict(collections.Counter)
    for row in rows:
        value = float(row["Metric Value"].replace(",", ""))
        launches[row["Kernel Name"]][row["ID"]] += PASSES[name][row["Metric Name"]] * value
    return {kernel: statistics.mean(values.values()) for kernel, values in launches.items()}


def compare_counts(counted, sampled):
    largest = counted["kernels"][:LARGEST]
    chosen = ["--kernel-name-base", "mangled", "-k", "regex:" + "|".join(k["mangled"] for k in largest)]
    output = ["--print-kernel-base", "mangled", "--csv", "--print-units", "base", "--profile-from-start", "off"]
    in_turn([
        Gpt2(
            harness.ncu(*chosen, *output, "--metrics", ",".join(metrics), "--log-file", f"{name}.csv"),
            "--steps", 3, "--profile-step", 2,
        )
        for name, metrics in PASSES.items()
    ])
    theirs = {name: ncu_means(name) for name in PASSES}
    by_name = {kernel["mangled"]: kernel for kernel in sampled["kernels"]}
    for kernel in largest:
        name, dram = kernel["mangled"], kernel["dram_bytes"]["value"]
        flops = [(kernel["flops"][key]["value"], theirs[key][name]) for key in ("fp32", "tensor_bf16")]
        print(f"{kernel['short_name']}: {dram / 1e6:.1f} MB; FLOPs, ours and theirs: {flops}")
        target("  FLOPs against Nsight Compute", max(abs(a - b) / max(b, 1) for a, b in flops), 0.01)
        target("  DRAM against Nsight Compute", abs(dram / theirs["dram"][name] - 1), 0.10)
        target("  sampled DRAM against counted", abs(by_name[name]["dram_bytes"]["value"] / dram - 1), 0.15)


def gpt2():
    ways = [[], [], [*harness.recorder("counted"), "--counters"], harness.ncu(*ROOFLINE)]
    runs = [Gpt2(prefix, "--steps", STEPS) for prefix in ways]
    first, plain, ours, theirs, _ = in_turn([*runs, Gpt2(harness.recorder("sampled"), "--steps", 60)])
    added = [run["total_s"] - plain["total_s"] for run in (ours, theirs)]
    print(f"GPT-2: curoof adds {added[0]:.1f} s, Nsight Compute {added[1]:.1f} s")
    target("time added, over Nsight Compute's", ratio(*added), 0.25)
    noise, change = (max(abs(a - b) for a, b in zip(run["losses"], plain["losses"])) for run in (first, ours))
    target("largest change in the loss", change, 3 * noise)
    counted = harness.report("counted")
    sites = [site for kernel in counted["kernels"] for site in kernel["sites"]]
    counted_ns = sum(site["total_ns"] or 0 for site in sites if is_counted(site))
    target("share of GPU time counted", counted_ns / counted["kernel_ns"], 0.95, least=True)
    compare_counts(counted, harness.report("sampled"))
    harness.check("check_gpt2.py", "sampled.json", "counted.json")


def settled():
    ways = ["--no-sample", "--counters"] * ROUNDS
    runs = [
        Gpt2([*harness.recorder(f"r{i}"), "--no-probe", way], "--steps", SETTLED_STEPS) for i, way in enumerate(ways)
    ]
    steps = [result["last_steps_s"] for result in in_turn(runs)]
    traced, counted = statistics.median(steps[::2]), statistics.median(steps[1::2])
    print(f"GPT-2's last steps: {1e3 * counted:.1f} ms once counting has ended, {1e3 * traced:.1f} ms traced")
    target("a step once counting has ended, over a traced one", counted / traced, 1.05)


main({"five": five, "gpt2": gpt2, "settled": settled})
