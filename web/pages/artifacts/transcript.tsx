import type { ReactNode } from "react";
import type { Block, Preamble, Reply } from "#core/models/provider.ts";
import { count } from "../../ui/format.ts";
import { Fold, Items } from "../../ui/layout.tsx";
import { Badge } from "../../ui/marks.tsx";
import { Data } from "./data.tsx";

/** What the console reads of a stored turn. */
export interface Segment {
  opening?: { preamble: Preamble };
  sent: Block[];
  reply: Reply;
}

function shown(block: Block): ReactNode {
  switch (block.type) {
    case "text":
      return <pre>{block.text}</pre>;
    case "thinking":
      return <pre className="dim">{block.thinking || "(thinking)"}</pre>;
    case "tool_use":
    case "server_tool_use":
      return (
        <div className="stack tight">
          <p>
            <Badge tone="accent">{block.name}</Badge>
          </p>
          <Data value={block.input} />
        </div>
      );
    case "tool_result":
      return (
        <div className="stack tight">
          <p>
            <Badge tone={block.is_error ? "bad" : "plain"}>{block.is_error ? "Tool error" : "Tool result"}</Badge>
          </p>
          <Data value={block.content ?? ""} />
        </div>
      );
    default:
      return <Data value={block} />;
  }
}

export function Transcript({ segment: { opening, sent, reply } }: { segment: Segment }): ReactNode {
  const blocks = (list: Block[]): ReactNode => <Items className="padded stack" items={list.map(shown)} />;
  return (
    <div className="card rows">
      {opening && (
        <Fold summary="Instructions">
          <pre className="padded">
            {`${opening.preamble.system}\n\nTools: ${opening.preamble.tools.map(({ name }) => name).join(", ")}`}
          </pre>
        </Fold>
      )}
      <Fold summary="Sent to the model" open={!opening}>
        {blocks(sent)}
      </Fold>
      <Fold summary={`Reply: ${count(reply.tokens.output_tokens)} tokens, ended by ${reply.stop_reason}`} open>
        {blocks(reply.content)}
      </Fold>
    </div>
  );
}
