import type { ReactNode } from "react";
import type { Mutant, Observed, Proof, TestRef } from "#core/schemas/proof.ts";
import type { TeamBrief } from "#core/schemas/reports.ts";
import { Diff, type Note, PatchDiff } from "../../ui/diff/index.tsx";
import { count, duration, label } from "../../ui/format.ts";
import { Facts, Section, Table } from "../../ui/layout.tsx";
import { Badge, type Tone } from "../../ui/marks.tsx";
import { Verdict } from "./verdict.tsx";

const OBSERVED: Record<Observed, [Tone, string]> = {
  passed: ["good", "Passed"],
  failed: ["bad", "Failed"],
  "did-not-load": ["bad", "Did not load"],
  "not-run": ["warn", "Not run"],
};

const CHECKS = { passed: "good", failed: "bad", "failed-as-before": "warn", "not-run": "warn" } as const;

const observed = (result: Observed): ReactNode => <Badge tone={OBSERVED[result][0]}>{OBSERVED[result][1]}</Badge>;

const testOf = ({ name, file }: TestRef): ReactNode => (
  <div>
    {name}
    <p>
      <code className="dim">{file}</code>
    </p>
  </div>
);

export const mutantNote = ({ file, line, original, replacement }: Mutant): Note => ({
  file,
  line,
  tone: "warn",
  body: (
    <p className="text">
      <strong>Surviving mutant.</strong> No test noticed <code>{original}</code> becoming{" "}
      {replacement ? <code>{replacement}</code> : "nothing"}.
    </p>
  ),
});

/** `total` is the whole count, where the proof lists only the first. */
function Listing(props: {
  title: string;
  head: string[];
  rows: ReactNode[][];
  total?: number;
  note?: string;
}): ReactNode {
  const { title, head, rows, total = rows.length, note } = props;
  if (!total) return null;
  const cut = total > rows.length && <span className="dim">{`${rows.length} of ${count(total)} are listed`}</span>;
  return (
    <Section title={title} aside={cut}>
      {note && <p className="dim">{note}</p>}
      {rows.length > 0 && <Table head={head} rows={rows} />}
    </Section>
  );
}

export function ProofView(props: { proof: Proof; patchKey?: string; brief?: TeamBrief | null }): ReactNode {
  const { proof, patchKey, brief } = props;
  const { not_run, baseline, regression, mutants, scenarios } = proof;
  const survivors = mutants.survivors.map(mutantNote);
  const unloaded = scenarios.some(({ on_base }) => on_base === "did-not-load");
  return (
    <>
      <Verdict proof={proof} />
      <Listing
        title="Tests that could not run"
        total={not_run.count}
        head={["Test", "Why", "Reaches the change"]}
        rows={not_run.tests.map((test) => [testOf(test), test.reason, test.reaches_change ? "Yes" : "No"])}
      />
      <Listing
        title="Old tests that were changed"
        head={["Test", "Why", "On the base", "With the patch"]}
        rows={proof.changed_tests.map((test) => [
          testOf(test),
          test.why,
          observed(test.on_base),
          observed(test.with_patch),
        ])}
      />
      <Listing
        title={proof.kind === "behaviour" ? "Red, then green" : "Green before and after"}
        note={unloaded ? "“Did not load” counts as red only where the error names something that the patch adds." : ""}
        head={["Scenario", "Test", "On the base", "With the patch"]}
        rows={scenarios.map((test) => [
          brief?.test_scenarios.find(({ id }) => id === test.scenario)?.name ?? test.scenario,
          testOf(test),
          observed(test.on_base),
          observed(test.with_patch),
        ])}
      />
      {(survivors.length > 0 || mutants.note) && (
        <Section title="Mutants" aside={<span className="dim">{`${mutants.caught} of ${mutants.ran} caught`}</span>}>
          {mutants.note && <p className="dim">{mutants.note}</p>}
          {survivors.length > 0 &&
            (patchKey ? (
              <PatchDiff artifact={patchKey} notes={survivors} excerpt />
            ) : (
              <Diff diff="" notes={survivors} />
            ))}
        </Section>
      )}
      <Listing
        title="Checks"
        head={["Check", "Command", "Errors", "Result"]}
        rows={proof.checks.map(({ name, command, status, new_errors, old_errors }) => [
          name,
          <code key="command">{command}</code>,
          `${new_errors} new, ${old_errors} old`,
          <Badge key="status" tone={CHECKS[status]}>
            {label(status)}
          </Badge>,
        ])}
      />
      <Listing
        title="Old failures"
        note="These failed before the patch, and do not count against it."
        total={baseline.failed}
        head={["Test"]}
        rows={baseline.old_failures.map((test) => [testOf(test)])}
      />
      <Listing title="Flaky on the base too" head={["Test"]} rows={regression.flaky.map((test) => [testOf(test)])} />
      <Listing
        title="New dependencies"
        head={["Package", "Version", "In"]}
        rows={proof.new_dependencies.map(({ name, version, manifest }) => [name, version, manifest])}
      />
      <Section title="What was run">
        <Facts
          facts={{
            Standard: proof.kind_reason,
            Baseline: `${count(baseline.passed)} passed, ${count(baseline.failed)} failed, ${count(baseline.skipped)} skipped`,
            Packages: regression.packages.map((name) => (name === "." || !name ? "the root" : name)).join(", "),
            "Base commit": <code className="copyable">{proof.base_commit}</code>,
            "Tested tree": <code className="copyable">{proof.tree}</code>,
            Took: duration(proof.duration_ms),
          }}
        />
      </Section>
    </>
  );
}
