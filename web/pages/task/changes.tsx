import { type ReactNode, useState } from "react";
import type { TaskView } from "#core/schemas/task.ts";
import { plural } from "#core/text.ts";
import { PatchDiff } from "../../ui/diff/index.tsx";
import { count, short } from "../../ui/format.ts";
import { Choice } from "../../ui/layout.tsx";
import { Badge } from "../../ui/marks.tsx";
import { Prose } from "../../ui/prose.tsx";
import { findingNote } from "./findings.tsx";
import { mutantNote } from "./proof.tsx";
import { ledgerNote } from "./review.tsx";

export function Changes({ task }: { task: TaskView }): ReactNode {
  const { attempts, patch: final, proof, ledger } = task;
  const versions = attempts.map((attempt, index) => ({ ...attempt, name: `Attempt ${index + 1}` }));
  // Parts that were written apart, or a patch that was moved to a newer base, are no single attempt's.
  if (final && !attempts.some(({ patch }) => patch.tree === final.tree))
    versions.push({ name: "Combined", patch: final, findings: [], seat: "", step: "", charged: false });
  const [chosen, choose] = useState<number>();
  const index = Math.min(chosen ?? versions.length, versions.length - 1);
  const version = versions[index];
  if (!version) return null;
  const { patch, findings, seat } = version;
  const proved = patch.tree === proof?.tree;
  const sum = (side: "added" | "removed"): string => count(patch.files.reduce((total, file) => total + file[side], 0));
  const notes = [
    ...findings.map(findingNote),
    ...(proved && !findings.length ? proof.mutants.survivors.map(mutantNote) : []),
    ...(proved ? ledger.filter(({ status }) => status !== "fixed").map(ledgerNote) : []),
  ];
  return (
    <div className="stack">
      <div className="line wrap">
        {versions.length > 1 && (
          <Choice name="Attempt" value={index} onChange={choose} options={versions.map(({ name }, at) => [at, name])} />
        )}
        {findings.length > 0 && <Badge tone="bad">Sent back</Badge>}
        {proved && task.commit && !findings.length && <Badge tone="good">Published</Badge>}
        <span className="dim grow title">
          {seat && `${seat} · `}tree <code>{short(patch.tree)}</code>
        </span>
        <span className="line nowrap">
          <span className="dim">{plural(patch.files.length, "file")}</span>
          <span className="ink good">+{sum("added")}</span>
          <span className="ink bad">−{sum("removed")}</span>
        </span>
      </div>
      <Prose text={patch.summary} />
      <PatchDiff key={patch.key} artifact={patch.key} notes={notes} />
    </div>
  );
}
