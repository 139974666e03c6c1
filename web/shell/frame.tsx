import { Search } from "lucide-react";
import { type ReactNode, use, useCallback, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { SessionContext, useOverview } from "../api/hooks.ts";
import icon from "../icon.svg";
import { later } from "../ui/later.tsx";
import { Badge } from "../ui/marks.tsx";
import { Boundary } from "../ui/states.tsx";
import { PLACES } from "./places.ts";
import { useShortcuts } from "./shortcuts.ts";

const Palette = later(
  () => import("./palette.tsx"),
  () => null,
);

export function Frame({ children }: { children: ReactNode }): ReactNode {
  const { tenant, role } = use(SessionContext);
  const [location] = useLocation();
  const [palette, setPalette] = useState(false);
  const overview = useOverview();
  const waiting = overview.data?.counts["input-required"];
  const [, section, item] = location.split("/");
  useShortcuts(useCallback(() => setPalette(true), []));
  useEffect(() => {
    if (location !== "/chat") scrollTo(0, 0);
  }, [location]);
  return (
    <div className="frame">
      <nav className="sidebar" aria-label="Main">
        <a className="skip" href="#main">
          Skip to the page
        </a>
        <div className="line brand desktop">
          <img src={icon} alt="Agentikas" width={22} height={22} />
          <strong className="grow clip">{tenant}</strong>
          {role === "read" && <Badge>Read-only</Badge>}
        </div>
        <button type="button" className="desktop finder" onClick={() => setPalette(true)}>
          <Search />
          <span className="grow">Go to…</span>
          <kbd>{navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K"}</kbd>
        </button>
        {PLACES.map(({ name, href, Icon }) => (
          <Link key={href} href={href} className="place" aria-current={href === `/${section}` ? "page" : undefined}>
            <Icon />
            <span>{name}</span>
            {href === "/tasks" && waiting && <Badge tone="warn">{waiting}</Badge>}
          </Link>
        ))}
      </nav>
      <main id="main">
        {overview.isRefetchError && (
          <p className="callout warn banner" role="status">
            What you see may be out of date. {overview.error.message}
          </p>
        )}
        <Boundary key={section === "tasks" ? item : section}>{children}</Boundary>
      </main>
      <Boundary>{palette && <Palette onClose={() => setPalette(false)} />}</Boundary>
    </div>
  );
}
