"""Each rule fires on its slow form and not on the mended one, and its estimate is about right."""

from harness import GpuTest, check, needs, program, python, record, say

FACTOR = 2
STEPS = 20


def slow_gemms(result):
    return [finding for finding in result["findings"] if finding["rule"] == "slow-gemm"]


class Findings(GpuTest):
    def test_rules_on_the_example(self):
        for name, form in (("mistakes", []), ("mended", ["--mended"])):
            example = [program("curoof-example"), *form, "--truth"]
            record(name, "--counters=full", *example, f"{name}.truth.json")
            record(f"{name}-uncounted", "--no-sample", *example, f"{name}.uncounted.json")
        reports = ["mistakes.json", "mended.json"]
        check("check_findings.py", *reports, "mistakes.uncounted.json", "mended.uncounted.json")

    @needs("torch", "transformers")
    def test_slow_gemm_on_an_odd_vocabulary(self):
        training = [*python("gpt2.py"), "--steps", STEPS]
        odd = record("gpt2-odd", *training)
        padded = record("gpt2-padded", *training, "--vocabulary", 50304)
        self.assertEqual(slow_gemms(padded), [])
        (finding,) = slow_gemms(odd)
        measured_ns = odd["kernel_ns"] - padded["kernel_ns"]
        say(f"estimated {finding['saving_ns'] / 1e6:.1f} ms, measured {measured_ns / 1e6:.1f} ms")
        self.assertLessEqual(finding["saving_ns"], measured_ns * FACTOR)
        self.assertGreaterEqual(finding["saving_ns"], measured_ns / FACTOR)
