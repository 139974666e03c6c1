import type { Observed, Proof, TestRef } from "../schemas/proof.ts";
import type { TaskView } from "../schemas/task.ts";
import { bullets, clip, dollars, paragraphs, plural } from "../text.ts";
import { code, prose } from "./inert.ts";

const MAX_ITEMS = 8;
const ITEM_CHARS = 300;

export const taskUrl = (publicUrl: string, { id }: TaskView): string =>
  publicUrl && `${publicUrl.replace(/\/$/, "")}/tasks/${id}`;

export function footer(task: TaskView, publicUrl: string): string {
  const name = publicUrl ? `[Task ${task.id}](${taskUrl(publicUrl, task)})` : `Task ${task.id}`;
  const cost = `${dollars(task.usage.usd)} for ${plural(task.usage.calls, "model call")}`;
  return `${name} · ${cost}${task.mock ? " · **The model's answers were recorded, not live.**" : ""}`;
}

const said = (text: string): string => prose(clip(text, ITEM_CHARS));
const shown = (text: string): string => code(clip(text, ITEM_CHARS));
const test = ({ file, name }: TestRef): string => `${shown(name)} in ${shown(file)}`;

const OBSERVED: Record<Observed, string> = {
  passed: "passes",
  failed: "fails",
  "did-not-load": "does not load",
  "not-run": "did not run",
};

const CHECKS: Record<Proof["checks"][number]["status"], string> = {
  passed: "passed",
  failed: "**failed**",
  "failed-as-before": "fails as on the base, with no new errors",
  "not-run": "**did not run**",
};

function section<Item>(title: string, items: Item[], line: (item: Item) => string, count = items.length): string {
  const lines = items.slice(0, MAX_ITEMS).map(line);
  if (count > lines.length) lines.push(`and ${count - lines.length} more, listed on the task`);
  return count ? `**${title}**\n\n${bullets(lines)}` : "";
}

function table(proof: Proof): string {
  const { not_run, changed_tests, scenarios, regression, baseline, checks, mutants } = proof;
  const red = scenarios.filter(({ on_base }) => on_base === "failed" || on_base === "did-not-load").length;
  const green = scenarios.filter(({ with_patch }) => with_patch === "passed").length;
  const already = baseline.failed ? `; ${baseline.failed} already failed on the base` : "";
  const rows = [
    ["Tests that could not run", not_run.count ? `**${not_run.count}**` : "none"],
    ["Old tests changed", changed_tests.length ? `**${changed_tests.length}**` : "none"],
    [
      "Planned tests",
      proof.kind === "behaviour"
        ? `${red} of ${scenarios.length} fail without the change; ${green} pass with it`
        : `none had to fail first. ${said(proof.kind_reason)}`,
    ],
    ["Old tests", `${regression.passed} of ${regression.expected} still pass${already}`],
    ...checks.slice(0, MAX_ITEMS).map(({ name, status }) => [`Check: ${said(name)}`, CHECKS[status]]),
    ["Mutants", mutants.ran ? `${mutants.caught} of ${mutants.ran} caught` : `none ran. ${said(mutants.note ?? "")}`],
  ];
  const cell = (text: string): string => text.replace(/\\?\|/g, "¦");
  return [["What", "Result"], ["---", "---"], ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

/** The proof as a table, then where to look hardest. Every figure comes from real runs. */
export function describeProof({ ledger, criteria }: TaskView, proof: Proof, commit: string): string {
  const hardest = paragraphs(
    section(
      "Tests that could not run",
      proof.not_run.tests,
      (item) => {
        return `${test(item)}${item.reaches_change ? ", **which reaches the change**" : ""}: ${said(item.reason)}`;
      },
      proof.not_run.count,
    ),
    section("Changed old tests", proof.changed_tests, (item) => {
      return `${test(item)} (${OBSERVED[item.on_base]} on the base, ${OBSERVED[item.with_patch]} now): ${said(item.why)}`;
    }),
    section("Changes that no test noticed", proof.mutants.survivors, ({ file, line, original, replacement }) => {
      return `${shown(`${file}:${line}`)}: ${shown(original)} to ${shown(replacement) || "nothing"}`;
    }),
    section("New dependencies", proof.new_dependencies, ({ name, version, manifest }) => {
      return `${shown(`${name} ${version}`)} in ${shown(manifest)}`;
    }),
    section(
      "Deferred review findings",
      ledger.filter(({ status }) => status === "deferred"),
      ({ file, line, message }) => {
        return `${shown(`${file}:${line}`)}: ${said(message)}`;
      },
    ),
    section(
      "Criteria that a reviewing model found unmet",
      criteria.filter(({ verdict }) => verdict === "unmet"),
      ({ criterion }) => said(criterion),
    ),
    section("Flaky tests", proof.regression.flaky, test),
  );
  return paragraphs(
    `### ${proof.verdict === "proven" ? "Proven" : "Unproven"} at ${commit.slice(0, 10)}`,
    section("What could not be established", proof.gaps, said),
    table(proof),
    hardest && "### Where to look hardest",
    hardest,
  );
}
