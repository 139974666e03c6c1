import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Redirect, Route, Switch } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import type { Session } from "#core/schemas/console.ts";
import { call, SESSION_KEY } from "../api/client.ts";
import { SessionContext } from "../api/hooks.ts";
import { Board } from "../pages/board.tsx";
import { Chat } from "../pages/chat.tsx";
import { SignIn } from "../pages/sign-in.tsx";
import { TaskPage } from "../pages/task/index.tsx";
import { later } from "../ui/later.tsx";
import { Boundary, Loaded } from "../ui/states.tsx";
import { Frame } from "./frame.tsx";

const Artifacts = later(() => import("../pages/artifacts/list.tsx"));
const Artifact = later(() => import("../pages/artifacts/one.tsx"));
const Library = later(() => import("../pages/library/index.tsx"));
const SkillPage = later(() => import("../pages/library/skill.tsx"));
const Usage = later(() => import("../pages/usage/index.tsx"));
const Settings = later(() => import("../pages/settings/index.tsx"));

function Pages(): ReactNode {
  // The router decodes only some escapes, which would change a name that holds # or %.
  const pathname = usePathname();
  const after = (segments: number): string =>
    decodeURIComponent(
      pathname
        .split("/")
        .slice(segments + 1)
        .join("/"),
    );
  return (
    <Switch>
      <Route path="/tasks" component={Board} />
      <Route path="/tasks/:id/:tab?">{({ id, tab }) => <TaskPage id={id} tab={tab} />}</Route>
      <Route path="/chat" component={Chat} />
      <Route path="/artifacts" component={Artifacts} />
      <Route path="/artifacts/*">{() => <Artifact key={pathname} name={after(1)} />}</Route>
      <Route path="/library/skills/*">{() => <SkillPage key={pathname} name={after(2)} />}</Route>
      <Route path="/library/:tab?">{({ tab }) => <Library tab={tab} />}</Route>
      <Route path="/usage" component={Usage} />
      <Route path="/settings/:tab?">{({ tab }) => <Settings tab={tab} />}</Route>
      <Redirect to="/tasks" replace />
    </Switch>
  );
}

export function App(): ReactNode {
  const query = useQuery({
    queryKey: SESSION_KEY,
    queryFn: () => call<{ session: Session | null }>("GET", "/session"),
  });
  const signingIn = usePathname() === "/sign-in";
  const session = query.data?.session;
  if (session && !signingIn)
    return (
      <SessionContext key={session.tenant} value={session}>
        <Frame>
          <Pages />
        </Frame>
      </SessionContext>
    );
  return (
    <main className="gate">
      <Boundary>
        <Loaded query={query}>{() => <SignIn signedIn={Boolean(session)} />}</Loaded>
      </Boundary>
    </main>
  );
}
