import assert from "node:assert/strict";
import { test } from "node:test";
import { totalCents } from "../src/invoice.js";

test("adds tax to the sum of the lines", () => {
  const lines = [{ description: "Paper", quantity: 3, unitCents: 499 }];
  assert.equal(totalCents({ lines, taxPercent: 21 }), 1811);
});
