import { ShieldAlert, ShieldCheck, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import type { Proof } from "#core/schemas/proof.ts";
import { plural } from "#core/text.ts";
import { count } from "../../ui/format.ts";
import { Items, Stat } from "../../ui/layout.tsx";

export const VERDICTS = {
  proven: { name: "Proven", tone: "good", Icon: ShieldCheck, means: "Computed by code from real runs." },
  unproven: { name: "Unproven", tone: "warn", Icon: ShieldAlert, means: "Not all could be established." },
  refused: { name: "Refused", tone: "bad", Icon: ShieldX, means: "The patch did not pass." },
} as const;

/** The verdict never stands alone: whatever limits it is said with it. */
export function Verdict({ proof }: { proof: Proof }): ReactNode {
  const { scenarios, regression, mutants, checks, not_run, changed_tests, baseline } = proof;
  const { name, tone, Icon, means } = VERDICTS[proof.verdict];
  const behaviour = proof.kind === "behaviour";
  const shown = scenarios.filter(
    ({ on_base, with_patch }) =>
      with_patch === "passed" && (!behaviour || ["failed", "did-not-load"].includes(on_base)),
  );
  const of = (some: number, all: number): string => (all ? `${count(some)} of ${count(all)}` : "None");
  const limits = [
    not_run.count > 0 && `${plural(not_run.count, "test")} could not run at all.`,
    changed_tests.length > 0 && `${plural(changed_tests.length, "old test")} changed.`,
    ...proof.gaps,
    baseline.failed > 0 && `${plural(baseline.failed, "test")} already failed before the patch.`,
  ].filter(Boolean);
  return (
    <section className="card verdict" aria-label="Verdict">
      <div className={`callout ${tone} stack tight`}>
        <div className="line wrap">
          <Icon className={`ink ${tone}`} />
          <h2>{name}</h2>
          <span className="dim">{means}</span>
        </div>
        {limits.length > 0 && <Items items={limits} />}
      </div>
      <div className="stats">
        <Stat name="Scenarios" value={of(shown.length, scenarios.length)}>
          {behaviour ? "red before, green after" : "green; no change of behaviour"}
        </Stat>
        <Stat name="Old tests" value={of(regression.passed, regression.expected)}>
          {regression.expected ? "still pass" : "passed before"}
        </Stat>
        <Stat name="Mutants" value={of(mutants.caught, mutants.ran)}>
          {mutants.ran ? "caught by the tests" : "were run"}
        </Stat>
        <Stat name="Checks" value={of(checks.filter(({ status }) => status === "passed").length, checks.length)}>
          {checks.length ? "pass" : "besides the tests"}
        </Stat>
      </div>
    </section>
  );
}
