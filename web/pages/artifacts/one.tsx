import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskView } from "#core/schemas/task.ts";
import { path } from "../../api/client.ts";
import { useBase, useGet } from "../../api/hooks.ts";
import { label } from "../../ui/format.ts";
import { Choice, Page } from "../../ui/layout.tsx";
import { Badge, TaskLink } from "../../ui/marks.tsx";
import { ArtifactBody } from "./body.tsx";
import { partsOf } from "./key.ts";

function Source({ id }: { id: string }): ReactNode {
  const task = useGet<TaskView>(path`/tasks/${id}`).data;
  return (
    <p className="line">
      <TaskLink id={id} />
      <span className="dim clip">{task?.title}</span>
      {task?.mock && <Badge>Mock: recorded answers</Badge>}
    </p>
  );
}

export default function Artifact({ name: key }: { name: string }): ReactNode {
  const { task, kind, name } = partsOf(key);
  const [view, setView] = useState("rendered");
  const actions = (
    <>
      {key.endsWith(".json") && (
        <Choice
          name="View"
          value={view}
          onChange={setView}
          options={[
            ["rendered", "Rendered"],
            ["raw", "Raw"],
          ]}
        />
      )}
      <a className="button" href={useBase() + path`/artifacts/${key}`} download={key.replaceAll("/", "-")}>
        <Download /> Download
      </a>
    </>
  );
  return (
    <Page title={kind ? `${label(kind)} · ${name}` : name} parent={["Artifacts", "/artifacts"]} actions={actions}>
      {task && <Source id={task} />}
      <ArtifactBody name={key} kind={kind} raw={view === "raw"} />
    </Page>
  );
}
