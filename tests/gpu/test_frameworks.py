"""Programs that people really profile."""

import json

from harness import GpuTest, needs, printed, python, record, run, say


class Frameworks(GpuTest):
    def record(self, name, *options):
        return record(name, *options, *python("frameworks.py"), name), printed(name)

    def assert_own_counts(self, name):
        result, truth = self.record(name)
        for part, count in truth.items():
            self.assertEqual(sum(k["calls"] for k in result["kernels"] if part in k["name"]), count)
        self.assertTrue(result["complete"])

    @needs("torch")
    def test_pytorch_eager_compiled_and_in_graphs(self):
        result, truth = self.record("pytorch")
        theirs = json.loads(run(*python("frameworks.py"), "pytorch", "--torch-profiler").stdout)
        (measured,) = (row for row in result["ranges"] if row["name"] == "measured")
        self.assertEqual(measured["launches"], theirs["measured"])
        (graph,) = (group for group in result["groups"] if group["kind"] == "graph")
        say(f"decode: {graph['dram_bytes']} of {truth['decode_bytes']}, {graph['roof_fraction']}")
        self.assertEqual(graph["bound"], "dram")
        self.assertAlmostEqual(graph["dram_bytes"]["value"] / truth["decode_bytes"], 1, delta=0.05)

    def test_copies_between_two_contexts(self):
        result, truth = self.record("two_contexts")
        say(f"directions: {[row['direction'] for row in result['transfers']]}")
        self.assertEqual({key: sum(row[key] for row in result["transfers"]) for key in truth}, truth)

    @needs("torch", "triton")
    def test_triton(self):
        self.assert_own_counts("triton_kernel")

    @needs("jax")
    def test_jax(self):
        self.assert_own_counts("jax_kernel")

    @needs("cupy")
    def test_cupy_in_fork_forkserver_and_spawn_workers(self):
        self.assert_own_counts("workers")

    @needs("cupy")
    def test_kernels_that_are_unloaded_keep_their_names(self):
        for mode in ("--no-sample", "--no-context", "--lines", "--counters"):
            result, truth = record("jit", "--no-probe", mode, *python("jit_names.py")), printed("jit")
            say(f"{mode}: names at an address that another had: {truth['reused']}")
            self.assertTrue(all(truth["reused"].values()))
            self.assertEqual({row["name"]: row["calls"] for row in result["kernels"]}, truth["calls"])
