import type { ReactNode } from "react";
import type { Finding } from "#core/schemas/finding.ts";
import type { Note } from "../../ui/diff/index.tsx";
import { Inline } from "../../ui/prose.tsx";

export function FindingText({ finding, located }: { finding: Finding; located?: boolean }): ReactNode {
  const { code, message, file, line, suggestion } = finding;
  const [first = "", ...output] = message.split("\n");
  return (
    <div className="text">
      <code className="ink bad">{code}</code>{" "}
      {located && file && <code className="dim">{line ? `${file}:${line} ` : `${file} `}</code>}
      <Inline text={first} />
      {output.length > 0 && <pre>{output.join("\n")}</pre>}
      {suggestion && <p className="dim">{suggestion}</p>}
    </div>
  );
}

export const findingNote = (finding: Finding): Note => ({
  ...finding,
  tone: "bad",
  body: <FindingText finding={finding} />,
});
