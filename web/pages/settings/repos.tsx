import type { ReactNode } from "react";
import { path } from "../../api/client.ts";
import { useGet, useRepos } from "../../api/hooks.ts";
import { Confirm, Opener } from "../../ui/forms.tsx";
import { Facts, Intro } from "../../ui/layout.tsx";
import { Badge } from "../../ui/marks.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { RepoForm } from "./repo-form.tsx";

interface Connection {
  webhook_url: string;
  problems: string[];
  waiting: { thread: number; tries: number; problem: string }[];
}

function Check({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useGet<Connection>(path`/repos/${name}/connection`)}>
      {({ webhook_url, problems, waiting }) => (
        <>
          {!problems.length && <p className="callout good">The forge accepts the token.</p>}
          {[...problems, ...waiting.map(({ thread, problem }) => `#${thread} is waiting: ${problem}`)].map(
            (problem) => (
              <p key={problem} className="callout bad text">
                {problem}
              </p>
            ),
          )}
          <Facts facts={{ "Webhook URL": <code className="copyable">{webhook_url}</code> }} />
        </>
      )}
    </Loaded>
  );
}

export function Repos(): ReactNode {
  return (
    <>
      <Intro text="Agentikas pushes only to branches of its own.">
        <Opener name="Add repository">{(close) => <RepoForm onDone={close} />}</Opener>
      </Intro>
      <Loaded query={useRepos()}>
        {({ repos }) =>
          repos.length ? (
            <ul className="card rows">
              {repos.map((repo) => (
                <li key={repo.name} className="row tall">
                  <div className="grow title text">
                    <strong>{repo.name}</strong> {repo.forge && <Badge>{repo.forge.kind}</Badge>}
                    <p className="dim">{repo.url}</p>
                  </div>
                  {repo.forge && (
                    <Opener name="Check" title={`The connection of ${repo.name}`} className="quiet">
                      {() => <Check name={repo.name} />}
                    </Opener>
                  )}
                  <Opener name="Edit" title={`Edit ${repo.name}`} className="quiet">
                    {(close) => <RepoForm repo={repo} onDone={close} />}
                  </Opener>
                  <Confirm name="Remove" act={(send) => send("DELETE", path`/repos/${repo.name}`)}>
                    Agentikas forgets {repo.name} and its tokens. Its tasks, its artifacts and the repository itself
                    stay.
                  </Confirm>
                </li>
              ))}
            </ul>
          ) : (
            <Empty title="No repositories">Any git URL will do.</Empty>
          )
        }
      </Loaded>
    </>
  );
}
