"""The collector of --lines gets every sample once, however the program runs and ends."""

import json
import pathlib
import signal
import subprocess
import time

from harness import CUROOF, GpuTest, local, needs, program, python, quick, record, recorder, report, run, say


def sample(name, *words, options=(), status=0):
    """The sampler gets no turn, so that every launch has PC samples."""
    return record(name, "--lines", "--no-sample", "--no-probe", *options, program("phases"), *words, status=status)


def kernel(result, name):
    return next(row for row in result["kernels"] if row["mangled"] == name)


def rate(result, name):
    """Samples for each microsecond of the kernel, which is the same whenever it fills the GPU."""
    row = kernel(result, name)
    return 1e3 * row["pc_samples"]["samples"] / row["total_ns"]


def notes(result):
    return [caveat["text"] for caveat in result["caveats"] if caveat["topic"] == "no-lines"]


class PcSampling(GpuTest):
    steady_rate = None

    def assert_all_sampled(self, result, name="gather", least=0.8):
        if PcSampling.steady_rate is None:
            PcSampling.steady_rate = rate(sample("steady", "gather", 1.5), "gather")
        share = rate(result, name) / self.steady_rate
        say(f"{name}: {share:.3f} of the steady {self.steady_rate:.2f} samples a microsecond; {result['pc_samples']}")
        self.assertTrue(least <= share <= 1.25, share)

    @quick
    def test_a_short_run_has_all_its_samples(self):
        result = sample("short", "gather", 0.05, "chain", 0.05)
        self.assert_all_sampled(result)
        self.assertEqual(notes(result), [])
        self.assertEqual((result["pc_samples"]["dropped"], result["pc_samples"]["overflows"]), (0, 0))
        for name, reasons in {"gather": ("long_scoreboard", "lg_throttle"), "chain": ("not_selected", "wait")}.items():
            row = kernel(result, name)
            say(f"{name}: {row['stalls']}")
            self.assertGreater(sum(row["stalls"].get(reason, 0) for reason in reasons), 0.4)
            self.assertTrue(row["source_lines"][0]["file"].endswith("phases.cu"))

    def test_the_sampler_gets_turns(self):
        words = [program("phases"), "gather", 3.5, "chain", 2.5, "graph", 0.1]
        result, alone = record("turns", "--lines", *words), record("alone", program("phases"), "gather", 0.5)
        say(f"curoof held the program up for {result['devices'][0]['time']['tool_ns'] / 1e9:.2f} s")
        self.assertEqual(notes(result), [])
        for name in "gather", "chain":
            row = kernel(result, name)
            say(f"{name}: {row['pc_samples']['samples']} PC samples; {row['bound']} {row['roof_fraction']}")
            self.assertTrue(row["source_lines"] and row["sampled"])
        ours, theirs = (kernel(each, "gather")["l2_bytes"]["value"] for each in (result, alone))
        self.assertAlmostEqual(ours / theirs, 1, delta=0.05)

    def test_doctor(self):
        self.assertTrue(json.loads(run(CUROOF, "doctor", "--format", "json").stdout)["modes"]["lines"])

    def test_start_and_stop(self):
        turn = ("start", "-", "gather", 0.2, "stop", "-", "gather", 0.2)
        self.assert_all_sampled(sample("turns", "gather", 0.2, *turn, *turn, options=["--profile-from-start=off"]))

    def test_reset(self):
        self.assert_all_sampled(sample("reset", "gather", 0.2, "reset", "-", "gather", 0.2))

    def test_signals(self):
        self.assert_all_sampled(sample("term", "gather", 0.3, "term", "-", status=-signal.SIGTERM))
        self.assert_all_sampled(sample("kill", "gather", 2, "kill", "-", status=-signal.SIGKILL), least=0.65)

    def test_an_end_while_a_kernel_runs(self):
        start = time.monotonic()
        result = sample("running", "gather", 0.5, "leave-running", 6, "term", "-", status=-signal.SIGTERM)
        say(f"ended after {time.monotonic() - start:.1f} s; {notes(result)}")
        self.assert_all_sampled(result)

    def test_an_exit_while_a_kernel_runs(self):
        """The kernel outlasts the library's wait for CUPTI, and the program must still end well."""
        start = time.monotonic()
        result = sample("exit", "gather", 0.5, "leave-running", 12)
        say(f"ended after {time.monotonic() - start:.1f} s; {notes(result)}")
        self.assert_all_sampled(result)

    def test_a_graph(self):
        """Sampling must not spoil its capture. Its kernels have no samples, or else real ones."""
        for form in "graph", "one-node":
            result = sample(form, "gather", 0.2, form, 0.2, "gather", 0.2)
            self.assert_all_sampled(result)
            found = kernel(result, "in_graph")["pc_samples"]
            say(f"{form}: {rate(result, 'in_graph'):.2f} samples a microsecond; {found}")
            self.assertEqual(found["missing"], None if found["samples"] else "graph")

    def test_a_program_that_only_replays_graphs(self):
        result = record("replays", "--lines", "--no-probe", program("phases"), "graph", 2)
        row = kernel(result, "in_graph")
        say(f"{row['pc_samples']}; {row['bound']}")
        self.assertTrue(row["pc_samples"]["missing"] == "graph" or row["source_lines"] and row["sampled"])

    def test_losses_are_counted(self):
        """No decoder keeps up with a sample every 32 cycles."""
        result = sample("flood", "gather", 2, options=["--lines-period=32"])
        totals = result["pc_samples"]
        say(f"{rate(result, 'gather'):.0f} samples a microsecond; {totals}; {notes(result)}")
        self.assertTrue(totals["dropped"] or totals["overflows"])
        self.assertGreater(totals["samples"], 0)
        # Drops that were added up more than once would exceed what the GPU can give.
        self.assert_all_sampled(sample("again", "gather", 0.2))
        most = self.steady_rate * 65536 / 32 * kernel(result, "gather")["total_ns"] / 1e3
        self.assertLess(totals["samples"] + totals["dropped"], 1.25 * most)

    def assert_traced(self, result):
        """A launch that fights for the counters takes a tenth of a second, and has no record."""
        say(f"{kernel(result, 'gather')['calls']} launches; {result['pc_samples']}; {notes(result)}")
        self.assertGreater(kernel(result, "gather")["calls"], 100)

    def test_beside_another_user_of_the_counters(self):
        for name, options in {"lines": ["--lines", "--no-sample"], "sampler": []}.items():
            words = [*recorder(name), *options, "--no-probe", local(program("phases")), "gather", 0.2]
            with subprocess.Popen(map(str, [*words, "touch", f"{name}-holds", "await", f"{name}-done"])) as first:
                while not pathlib.Path(f"{name}-holds").exists() and first.poll() is None:
                    time.sleep(0.01)
                try:
                    second = sample(f"beside-{name}", "gather", 0.6)
                finally:
                    pathlib.Path(f"{name}-done").touch()
            self.assert_traced(second)
            self.assertIn("shares the GPU", " ".join(notes(second)))
        self.assert_all_sampled(report("lines"))

    def test_processes_that_start_together(self):
        words = ["--lines", "--no-probe", local(program("phases")), "gather", "1.5"]
        names = [f"rank{number}" for number in range(4)]
        for process in [subprocess.Popen([*recorder(name), *words]) for name in names]:
            self.assertEqual(process.wait(), 0)
        results = [report(name) for name in names]
        for result in results:
            self.assert_traced(result)
        self.assertTrue(any(result["pc_samples"] and result["pc_samples"]["samples"] for result in results))

    @needs("cupy")
    def test_nvrtc_and_unloading(self):
        result = record("jit", "--lines", "--no-sample", "--no-probe", *python("jit_kernels.py"))
        rates = []
        for name, line in {"variant0": 4, "variant1": 5, "variant2": 6, "raw": 4}.items():
            hottest = kernel(result, name)["source_lines"][0]
            rates.append(rate(result, name))
            say(f"{name}: {hottest['file']}:{hottest['line']}, {rates[-1]:.2f} samples a microsecond")
            self.assertEqual(hottest["line"], line)
        self.assertLess(max(rates) / min(rates), 1.3)
        plain = record("plain", "--no-sample", "--no-probe", *python("jit_kernels.py"))
        self.assertEqual([row["calls"] for row in plain["kernels"]], [300] * 4)
