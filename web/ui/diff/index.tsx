import { type ReactNode, useEffect, useMemo } from "react";
import type { Patch } from "#core/schemas/patch.ts";
import { useArtifact } from "../../api/hooks.ts";
import { later } from "../later.tsx";
import { Boundary, Loaded } from "../states.tsx";
import type { DiffProps, Note } from "./view.tsx";

export type { Note };

const loadView = (): Promise<typeof import("./view.tsx")> => import("./view.tsx");
const DiffView = later(loadView);

export function Diff(props: DiffProps): ReactNode {
  return (
    <Boundary key={props.diff} fallback={<pre className="card padded">{props.diff}</pre>}>
      <DiffView {...props} />
    </Boundary>
  );
}

/** The diff of a stored patch, from its own bytes: the artifact's `diff` is cut short when it is long. */
export function PatchDiff({ artifact, ...props }: { artifact: string } & Omit<DiffProps, "diff">): ReactNode {
  const query = useArtifact<{ patch: Patch }>(artifact);
  // The code comes while the patch does.
  useEffect(() => void loadView(), []);
  const base64 = query.data?.patch.diff_base64 ?? "";
  const diff = useMemo(
    () => new TextDecoder().decode(Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))),
    [base64],
  );
  return <Loaded query={query}>{() => <Diff diff={diff} {...props} />}</Loaded>;
}
