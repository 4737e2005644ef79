"""Beside NVIDIA's own tools the program finishes, and the report says what is missing and why."""

import pathlib
import shutil

from harness import CUROOF, LIBRARY, GpuTest, ncu, nsys, program, recorder, report, run, sampler_stats

LAUNCHES = 1000


class Rivals(GpuTest):
    def beside(self, tool, place):
        """Runs the program with the tool "inside" or "outside" run, or under the bare "preload"."""
        if not shutil.which(tool[0]):
            self.skipTest(f"needs {tool[0]}")
        shutil.rmtree(f"{place}.curoof", ignore_errors=True)
        ours = [*recorder(place), "--no-probe", "--"]
        words = {
            "inside": [*ours, *tool],
            "outside": [*tool, *ours],
            "preload": ["env", f"LD_PRELOAD={LIBRARY}", f"CUROOF_OUTPUT={place}.curoof", *tool],
        }
        done = run(*words[place], program("endings"), "return", timeout=60)
        return done.stdout, report(place)

    def assert_blames(self, result, name):
        (caveat,) = result["caveats"]
        self.assertEqual((caveat["level"], caveat["topic"]), ("error", "trace-stopped"))
        self.assertIn(name, caveat["text"])
        self.assertFalse(result["complete"])

    def assert_gives_way(self, tool, name, proof):
        for place in ("inside", "outside", "preload"):
            output, result = self.beside(tool, place)
            self.assertIn(proof, output)
            self.assert_blames(result, name)
            self.assertEqual(sampler_stats(), [])

    def test_beside_nsight_compute(self):
        self.assert_gives_way(ncu("-c", "1", "--section", "LaunchStats"), "Nsight Compute", "Registers Per Thread")

    def test_beside_compute_sanitizer(self):
        self.assert_gives_way(["compute-sanitizer"], "Compute Sanitizer", "ERROR SUMMARY: 0 errors")

    def test_beside_nsight_systems(self):
        for place in ("inside", "preload"):
            self.assert_blames(self.beside(nsys(), place)[1], "Nsight Systems")
        kernels = self.beside(nsys(), "outside")[1]["kernels"]
        self.assertEqual([kernel["calls"] for kernel in kernels], [LAUNCHES])

    def test_roofs_measured_under_nsight_compute_are_not_kept(self):
        if not shutil.which("ncu"):
            self.skipTest("needs ncu")
        done = run(*ncu("-k", "none"), CUROOF, "probe", "roofs", env={"CUROOF_CACHE": "cache"})
        self.assertIn("Nsight Compute slows the probes", done.stderr)
        self.assertFalse(pathlib.Path("cache").exists())
