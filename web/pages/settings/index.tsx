import { useMutation } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { call } from "../../api/client.ts";
import { SessionContext } from "../../api/hooks.ts";
import { applyTheme, currentTheme, type Theme } from "../../shell/theme.ts";
import { label } from "../../ui/format.ts";
import { Choice, Facts, TabbedPage } from "../../ui/layout.tsx";
import { Problem } from "../../ui/states.tsx";
import { CapsForm } from "./caps.tsx";
import { Channels } from "./channels.tsx";
import { Keys } from "./keys.tsx";
import { ModelForm } from "./model.tsx";
import { Repos } from "./repos.tsx";

const ROLES = {
  read: "Can only read",
  write: "Can read and write",
  admin: "Can read and write, and register local paths and private addresses",
};

function ThisBrowser(): ReactNode {
  const { tenant, role } = use(SessionContext);
  const [theme, setTheme] = useState(currentTheme);
  const signOut = useMutation({
    mutationFn: () => call("DELETE", "/session"),
    // A fresh page holds nothing of the tenant.
    onSuccess() {
      sessionStorage.clear();
      location.assign("/sign-in");
    },
  });
  const themes = (["system", "light", "dark"] as const).map((name): [Theme, string] => [name, label(name)]);
  const choose = (chosen: Theme): void => {
    applyTheme(chosen);
    setTheme(chosen);
  };
  return (
    <>
      <Facts facts={{ Tenant: tenant, Role: ROLES[role] }} />
      <Problem error={signOut.error} />
      <div className="line wrap">
        <Choice name="Theme" value={theme} options={themes} onChange={choose} />
        <button type="button" onClick={() => signOut.mutate()}>
          Sign out
        </button>
      </div>
    </>
  );
}

const TABS = [
  { id: "repositories", name: "Repositories", Body: Repos },
  { id: "model", name: "Model", Body: () => <ModelForm /> },
  { id: "caps", name: "Caps", Body: CapsForm },
  { id: "keys", name: "Keys", Body: Keys },
  { id: "notifications", name: "Notifications", Body: Channels },
  { id: "session", name: "Session", Body: ThisBrowser },
];

export default function Settings({ tab }: { tab?: string }): ReactNode {
  return <TabbedPage title="Settings" base="/settings" tabs={TABS} current={tab} />;
}
