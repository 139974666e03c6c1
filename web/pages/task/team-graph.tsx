import { Graph, layout } from "@dagrejs/dagre";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import type { TaskView } from "#core/schemas/task.ts";
import { STATES } from "../../ui/marks.tsx";
import { stateOf } from "./timeline.tsx";

type Edge = NonNullable<TaskView["team"]>["edges"][number];
interface Point {
  x: number;
  y: number;
}

const HEIGHT = 28;
const widthOf = (member: string): number => member.length * 6.4 + 32;
const isForward = ({ kind }: Edge): boolean => kind !== "escalates" && kind !== "delegates";

/** A curve through the layout's points that leaves and enters each of them level. */
const curve = (points: Point[]): string =>
  points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");

interface Drawing {
  width: number;
  height: number;
  nodes: (Point & { member: string })[];
  lines: (Edge & { path: string })[];
}

/** Whether a longer way leads there too. Drawing such an edge would add clutter and no order. */
function isShortcut(edge: Edge, forward: Edge[]): boolean {
  const reached = new Set([edge.from]);
  for (const member of reached)
    for (const other of forward) if (other !== edge && other.from === member) reached.add(other.to);
  return reached.has(edge.to);
}

/** The line of hand-offs, and those of the others who were really called on. */
function draw(edges: Edge[], called: string[]): Drawing {
  const forward = edges.filter(isForward);
  const line = new Set(forward.flatMap(({ from, to }) => [from, to]));
  const shown = edges.filter((edge) =>
    isForward(edge)
      ? !isShortcut(edge, forward)
      : line.has(edge.from) && !line.has(edge.to) && called.includes(edge.to),
  );
  const members = [...new Set(shown.flatMap(({ from, to }) => [from, to]))];
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: 26, nodesep: 10, edgesep: 8, marginx: 6, marginy: 6 });
  for (const member of members) graph.setNode(member, { width: widthOf(member), height: HEIGHT });
  for (const { from, to } of shown) graph.setEdge(from, to, {});
  layout(graph);
  const side = (member: string, sign: number): Point => {
    const { x, y } = graph.node(member);
    return { x: x + (sign * widthOf(member)) / 2, y };
  };
  const pathOf = ({ from, to }: Edge): string => {
    const between: Point[] = graph.edge(from, to).points.slice(1, -1);
    const bends = between.length > 1 ? [between[0], between.at(-1)] : [];
    return curve([side(from, 1), ...(bends as Point[]), side(to, -1)]).concat("m-4 -3l4 3l-4 3");
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: members.map((member) => ({ member, ...side(member, 0) })),
    lines: shown.map((edge) => ({ ...edge, path: pathOf(edge) })),
  };
}

export default function TeamGraph({ task }: { task: TaskView }): ReactNode {
  const { team, steps } = task;
  const { width, height, nodes, lines } = useMemo(
    () =>
      draw(
        team?.edges ?? [],
        steps.map(({ member }) => member),
      ),
    [team, steps],
  );
  const statusOf = (member: string): "active" | "done" | "pending" => {
    const own = steps.filter((step) => step.member === member);
    if (own.some(({ status }) => status === "active")) return "active";
    return own.length && own.every(({ status }) => status === "done") ? "done" : "pending";
  };
  const frame = useRef<HTMLElement>(null);
  const litAt = nodes.find(({ member }) => statusOf(member) === "active")?.x;
  useEffect(() => {
    if (litAt) frame.current?.scrollTo({ left: litAt * 0.85 - frame.current.clientWidth / 2 });
  }, [litAt]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
    <figure ref={frame} className="card graph" tabIndex={0} aria-label="The team">
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width, minWidth: width * 0.85 }} role="img">
        <title>{nodes.map(({ member }) => `${member}: ${statusOf(member)}`).join(", ")}</title>
        {lines.map((edge) => (
          <path key={`${edge.from} ${edge.to} ${edge.kind}`} d={edge.path} strokeDasharray={isForward(edge) ? 0 : 3}>
            <title>{`${edge.from} → ${edge.to} (${edge.kind}): ${edge.carries.join(", ")}`}</title>
          </path>
        ))}
        {nodes.map(({ member, x, y }) => (
          <g
            key={member}
            className={`${statusOf(member)} ${STATES[stateOf(task, statusOf(member))].tone}`}
            transform={`translate(${x - widthOf(member) / 2} ${y - HEIGHT / 2})`}
          >
            <rect width={widthOf(member)} height={HEIGHT} rx={7} />
            <circle cx={12} cy={HEIGHT / 2} r={3} />
            <text x={21} y={HEIGHT / 2 + 4}>
              {member}
            </text>
          </g>
        ))}
      </svg>
    </figure>
  );
}
