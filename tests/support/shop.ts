// A tiny repository with no dependencies, and model-written answers for one honest feature in it.

export const CART =
  "export function itemCount(lines) {\n  return lines.reduce((count, line) => count + line.quantity, 0);\n}\n";

export const testFile = (name, body) =>
  `import assert from "node:assert/strict";\nimport test from "node:test";\nimport * as cart from "../src/cart.js";\n\ntest("${name}", () => {\n  ${body}\n});\n`;

export const FILES = {
  "package.json": `${JSON.stringify({ name: "corner-shop", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "src/cart.js": CART,
  "test/count.test.js": testFile(
    "counts every item",
    "assert.equal(cart.itemCount([{ quantity: 2 }, { quantity: 5 }]), 7);",
  ),
};

export const REQUEST = "Add withTax(cents, percent) to the cart.";

export const BRIEF = {
  feature_summary: "Add tax to a price",
  files_to_create: [{ path: "test/tax.test.js", purpose: "tests" }],
  files_to_modify: [{ path: "src/cart.js", change: "add withTax" }],
  follow_pattern: { reference_file: "src/cart.js", why: "named exports" },
  test_scenarios: [{ id: "t1", name: "adds the tax" }],
  constraints: { max_files_changed: 4, max_lines_added: 60, forbidden_patterns: ["any"] },
  acceptance_criteria: ["withTax(200, 10) is 220"],
};

export const TAX_TEST = testFile(
  "adds the tax",
  "assert.equal(cart.withTax(200, 10), 220);\n  assert.equal(cart.withTax(500, 4), 520);",
);

/** The feature's patch with this function body, and any further edits. */
export const patchWith = (body = "return cents + (cents * percent) / 100;", edits = []) => ({
  summary: "Add withTax, so that a price can be shown with tax.",
  edits: [
    { path: "test/tax.test.js", content: TAX_TEST },
    { path: "src/cart.js", content: `${CART}\nexport function withTax(cents, percent) {\n  ${body}\n}\n` },
    ...edits,
  ],
  tests: [{ scenario: "t1", file: "test/tax.test.js", name: "adds the tax" }],
});

export const PATCH = patchWith();
export const WRONG_PATCH = patchWith("return cents + percent;");

export const SCRIPT = { brief: BRIEF, patch: PATCH };
