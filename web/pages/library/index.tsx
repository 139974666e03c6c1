import type { ReactNode } from "react";
import { TabbedPage } from "../../ui/layout.tsx";
import { Backlog } from "./backlog.tsx";
import { Lessons } from "./lessons.tsx";
import { Memory } from "./memory.tsx";
import { Skills } from "./skills.tsx";

const TABS = [
  { id: "lessons", name: "Lessons", Body: Lessons },
  { id: "memory", name: "Memory", Body: Memory },
  { id: "backlog", name: "Backlog", Body: Backlog },
  { id: "skills", name: "Skills", Body: Skills },
];

export default function Library({ tab }: { tab?: string }): ReactNode {
  return <TabbedPage title="Library" base="/library" tabs={TABS} current={tab} />;
}
