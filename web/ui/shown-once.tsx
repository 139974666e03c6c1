import { type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Dialog } from "./forms.tsx";

function Secret({ title, secret, onClose }: { title: string; secret: string; onClose: () => void }): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <Dialog title={title} onClose={onClose}>
      <p className="dim">Copy it now. It cannot be shown again.</p>
      <pre className="card padded copyable">{secret}</pre>
      <div className="line">
        <button
          type="button"
          className="primary"
          onClick={() => navigator.clipboard?.writeText(secret).then(() => setCopied(true))}
        >
          {copied ? "Copied" : "Copy"}
        </button>
        <button type="button" onClick={onClose}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

/** Stands outside the app: rotating one's own key ends the session, and the new key must stay on the screen. */
export function showOnce(title: string, secret: string): void {
  const host = document.body.appendChild(document.createElement("div"));
  const root = createRoot(host);
  const close = (): void => {
    root.unmount();
    host.remove();
  };
  root.render(<Secret title={title} secret={secret} onClose={close} />);
}
