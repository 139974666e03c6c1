import assert from "node:assert/strict";
import { test } from "node:test";
import { formatCents } from "../src/money.js";

test("formats cents with two decimals", () => {
  assert.equal(formatCents(1250), "12.50");
});

test("refuses a fraction of a cent", () => {
  assert.throws(() => formatCents(0.5), RangeError);
});
