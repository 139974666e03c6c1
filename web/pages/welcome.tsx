import { CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useOverview, useOwnRepos } from "../api/hooks.ts";
import type { Reply } from "../ui/composer.tsx";
import { pageOf } from "../ui/format.ts";
import { Act, Opener } from "../ui/forms.tsx";
import { ModelForm } from "./settings/model.tsx";
import { RepoForm } from "./settings/repo-form.tsx";

function Step(props: { title: string; done?: boolean; text: string; children: ReactNode }): ReactNode {
  return (
    <li className="row tall">
      {props.done ? <CircleCheck className="ink good" aria-label="Done" /> : <CircleDashed className="dim" />}
      <div className="grow title">
        <h3>{props.title}</h3>
        <p className="dim text">{props.text}</p>
      </div>
      {props.children}
    </li>
  );
}

const MODES = { live: "Anthropic's API is set up.", local: "A local model is set up." };

export default function Welcome(): ReactNode {
  const { mode, sample } = useOverview().data ?? {};
  const repos = useOwnRepos() ?? [];
  const model = mode === "live" || mode === "local" ? MODES[mode] : undefined;
  return (
    <section className="welcome stack">
      <h2 className="large">From a request to a proven pull request</h2>
      <p className="dim">Agents plan, write and test the change. Code, not a model, checks the result.</p>
      <ol className="card rows">
        <Step
          title="Connect a repository"
          done={repos.length > 0}
          text={repos.map(({ name }) => name).join(", ") || "Agentikas pushes only to branches of its own."}
        >
          <Opener name="Add repository">{(close) => <RepoForm onDone={close} />}</Opener>
        </Step>
        <Step
          title="Connect a model"
          done={Boolean(model)}
          text={model ?? "An Anthropic key, or any OpenAI-compatible server."}
        >
          <Opener name={model ? "Change model" : "Add model"}>{(close) => <ModelForm onDone={close} />}</Opener>
        </Step>
        <Step title="Ask for a change" text="A feature, a fix, or a question about the code.">
          <Link href="/chat" className={model && repos.length ? "button primary" : "button"}>
            Open chat
          </Link>
        </Step>
      </ol>
      {sample && (
        <div className="card row tall">
          <div className="grow title">
            <h3>Or see it work first</h3>
            <p className="dim">Recorded answers, real tests and a real proof. It needs no key.</p>
          </div>
          <Act
            name="Run the sample"
            className={model && repos.length ? "" : "primary"}
            act={async (send) => navigate(pageOf("/tasks", (await send<Reply>("POST", "/sample")).task_id))}
          />
        </div>
      )}
    </section>
  );
}
