// The first screen, and what a page says when its recording lacks something.
/** @import {Page} from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { LAPTOP, PHONE, pageScene, press, recording, report, stateOf, stored } from "./harness.js";
import { pasteLink, textOf, visit, visitEverywhere } from "./harness.js";

/** Unscrolled, each is whole within the window. @param {Page} page @param {string[]} selectors */
async function assertOnFirstScreen(page, selectors) {
  assert.equal(await page.evaluate(() => scrollY), 0);
  for (const selector of selectors) {
    const box = await page.locator(selector).first().boundingBox();
    assert.ok(box && box.y + box.height <= LAPTOP.viewport.height, selector);
  }
}

const ANSWERS = [".lead", ".lead.could", "#time .budget", "#time .parts", "#findings :is(li, p)"];

test("the first screen says how long a step takes and could take, why, and what to change", () =>
  visitEverywhere(report(stored("context/gpt2")), ".first", async (page, isPhone) => {
    if (!isPhone) await assertOnFirstScreen(page, [...ANSWERS, ".causes", "#steps", "#time"]);
    assert.match(await textOf(page, "#step-answer"), /^46.0 ms takes now .* 14.2 ms could take/);
    assert.equal(await page.locator("#time .budget").count(), 1);
    assert.match(
      await textOf(page, "#time .parts"),
      /^work at the roof 14.2 ms 30% above the roof 17.2 ms 37% .* idle 15.2 ms 33%$/,
    );
    assert.match(
      await textOf(page, ".causes"),
      /launch overhead, 40% of it at pytorch_utils.py:119/,
    );
    assert.match(
      await textOf(page, ".finding"),
      /not fused save .* a step activations.py:66 .*torch.compile/,
    );
  }));

test("the three answers fit the first screen of other programs, under their warnings", async () => {
  for (const name of ["context/llama", "context/nccl", "mistakes", "gpt2"])
    await visit(report(stored(name)), LAPTOP, (page) => assertOnFirstScreen(page, ANSWERS));
});

test("the parts of the bar are as wide as their shares", () =>
  visit(report(stored("context/gpt2")), LAPTOP, async (page) => {
    const widths = await page
      .locator("#time .budget i")
      .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().width));
    const all = widths.reduce((sum, width) => sum + width);
    assert.deepEqual(
      widths.map((width) => Math.round((100 * width) / all)),
      [30, 37, 0, 33],
    );
  }));

test("generation has a summary for each kind of step, and the other views follow it", () =>
  visit(report(stored("context/llama")), LAPTOP, async (page) => {
    assert.match(await textOf(page, "#step-answer"), /^15.9 ms .* decode ran 124 times/);
    await page.locator("#steps .switch").getByText("prefill").click();
    await page.reload();
    assert.match(await textOf(page, "#step-answer"), /^23.1 ms .* prefill ran 4 times/);
    assert.match(await textOf(page, "#flame-note"), /mean “prefill”/);
    assert.match(await textOf(page, "#window"), /^prefill/);
  }));

test("a term explains itself to the pointer, the keyboard and a finger", async () => {
  const file = report(stored("context/gpt2"));
  await visit(file, LAPTOP, async (page) => {
    await page.getByRole("button", { name: "MFU" }).hover();
    assert.match(await textOf(page, "#tip"), /^Model FLOPs utilisation/);
    await page.getByRole("button", { name: "median", exact: true }).focus();
    await page.keyboard.press("Tab");
    assert.match(await textOf(page, "#tip"), /if every operator ran at its roof/);
    await page.keyboard.press("Escape");
    assert.ok(await page.locator("#tip").isHidden());
  });
  await visit(file, PHONE, async (page) => {
    await page.getByRole("button", { name: "above the roof" }).tap();
    assert.match(await textOf(page, "#tip"), /Better kernels/);
    const box = await page.locator("#tip").boundingBox();
    assert.ok(box && box.x >= 0 && box.x + box.width <= PHONE.viewport.width);
    await page.locator("#time h2").tap();
    assert.ok(await page.locator("#tip").isHidden());
  });
});

test("every cause of idle time has an explanation", () =>
  visit(report(stored("context/gpt2")), LAPTOP, async (page) => {
    const { causes } = JSON.parse((await page.locator("#data").textContent()) ?? "");
    for (const key of Object.keys(causes)) {
      await pasteLink(page, `select=cause:${key}`);
      assert.equal(await textOf(page, "#details-title"), causes[key]);
      assert.match(await textOf(page, "#details-body > p:not(.actions)"), /\w+\.$/, key);
    }
  }));

test("where most of the run is in no step, it leads with all work, and offers the steps", () =>
  visit(report(stored("example/mistakes")), LAPTOP, async (page) => {
    assert.match(await textOf(page, "#steps"), /GPU's work takes .* 1\.19 s from the first work/);
    assert.match(await textOf(page, "#time .causes li"), /launch overhead/);
    await page.locator("#steps").getByRole("button", { name: "step", exact: true }).click();
    assert.match(await textOf(page, "#steps"), /a step takes .* 34\.8 us takes now/);
    await press(page, "All work");
    assert.match(await textOf(page, "#steps"), /1\.19 s from the first work/);
  }));

test("further findings open, and stay open after a reload", () =>
  visit(report(stored("mistakes")), LAPTOP, async (page) => {
    const shown = page.locator(".finding:visible");
    assert.equal(await shown.count(), 4);
    await page
      .locator("#findings")
      .getByText(/Show \d+ more/)
      .click();
    await page.reload();
    assert.equal(await shown.count(), await page.locator(".finding").count());
    await press(page, "Show fewer");
    assert.equal(await stateOf(page, "all-findings"), null);
  }));

test("with no context, the page has kernels, and says in a line how to get the rest", () =>
  visit(report(stored("gpt2")), LAPTOP, async (page) => {
    assert.match(await textOf(page, "#hints"), /^This recording has no context: record it again/);
    assert.equal(await page.locator("#hints p").count(), 1);
    assert.equal(await page.locator("#operators:visible, #lines:visible").count(), 0);
    assert.doesNotMatch(await textOf(page, "nav"), /Operators|Lines|Modules/);
    assert.match(await textOf(page, "#flame-graph"), /GPU work/);
    assert.equal(await page.locator("#kernels .row").count(), 10);
  }));

test("with no samples or no steps, it says how to get them", async () => {
  await visit(report(stored("context/nccl")), LAPTOP, async (page) => {
    assert.match(await textOf(page, "#hints"), /no steps: record at least three iterations/);
    assert.match(await textOf(page, "#steps"), /from the first work to the last .* never idled/);
    assert.match(await textOf(page, "#time .parts"), /^kernels 388 ms 6.9% GPU idle/);
    assert.match(await textOf(page, ".causes"), /^\d+% host communication/);
  });
  await visit(report(stored("context/gpt2")), LAPTOP, async (page) =>
    assert.match(await textOf(page, "#hints"), /^No counters were sampled.*curoof doctor/),
  );
  await visit(report(stored("context/gpt2-sampled")), LAPTOP, async (page) =>
    assert.equal(await page.locator("#hints p").count(), 0),
  );
});

test("with no points the page says so first", () =>
  visit(report(pageScene("traced")), LAPTOP, async (page) => {
    assert.match(await textOf(page, ".notice"), /curoof /);
    assert.match(await textOf(page, "#roofline"), /No kernel has a point/);
  }));

test("a recording with no work still opens", () =>
  visit(report(pageScene("empty")), LAPTOP, async (page) => {
    assert.match(await textOf(page, "#steps"), /No GPU work/);
  }));

test("512 ranks fold into rows that open, and the first screen names the slow one", () =>
  visit(
    report(recording("tests/bench/synthesize", "stragglers", "10240")),
    LAPTOP,
    async (page) => {
      const names = page.locator("#ranks tbody td:first-child");
      assert.match(await textOf(page, "#time"), /Rank 17 on synthetic-host-2: 30% more compute/);
      await assertOnFirstScreen(page, [".outlier"]);
      await page.click("text=See 9 outliers");
      assert.deepEqual(await names.allTextContents(), [
        "rank 17",
        "ranks 296-303",
        "ranks 0-16, 18-295, 304-511",
      ]);
      assert.deepEqual(await page.locator("#ranks .bad").allTextContents(), [
        "30% more compute",
        "10% more compute",
      ]);
      await page.locator("#ranks .folder").last().click();
      assert.equal(await names.count(), 3 + 503);
      assert.equal(await names.last().textContent(), "rank 511");
      assert.ok((await page.evaluate(() => document.documentElement.scrollHeight)) < 6000);
      await page.locator("#ranks .folder").last().click();
      assert.equal(await names.count(), 3);
    },
  ));

test("a small job has a row for each process", () =>
  visit(report(stored("known/ranks")), LAPTOP, async (page) => {
    const names = await page.locator("#ranks tbody td:first-child").allTextContents();
    assert.deepEqual(names.sort(), ["pid 1190", "pid 1191"]);
    assert.equal(await page.locator(".outlier").count(), 0);
  }));
