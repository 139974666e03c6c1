import { ArrowUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useAction, useCanWrite } from "../api/hooks.ts";
import { Problem } from "./states.tsx";

export interface Reply {
  task_id: string;
  reply: string;
}

interface ComposerProps {
  placeholder: string;
  /** A task to speak to, or the repository of a new one. */
  to: { task_id?: string; repo?: string };
  onReply?: (reply: Reply) => void;
  children?: ReactNode;
}

const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const focusComposer = (): void => document.getElementById("composer")?.focus();

export function Composer({ placeholder, to, onReply, children }: ComposerProps): ReactNode {
  const [message, setMessage] = useState("");
  const canWrite = useCanWrite();
  // A message sent again after a lost answer keeps its key, and so is not acted on twice.
  const unanswered = useRef({ body: "", key: "" });
  const say = useAction(async (send) => {
    const body = { message, ...to };
    if (unanswered.current.body !== JSON.stringify(body))
      unanswered.current = { body: JSON.stringify(body), key: randomKey() };
    const reply = await send<Reply>("POST", "/chat", body, unanswered.current.key);
    unanswered.current = { body: "", key: "" };
    setMessage((typed) => (typed === message ? "" : typed));
    onReply?.(reply);
  });
  const ready = canWrite && message.trim() !== "" && !say.isPending;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (ready) say.mutate();
      }}
    >
      <Problem error={say.error} />
      <div className="composer">
        <textarea
          id="composer"
          aria-label="Message"
          rows={1}
          placeholder={canWrite ? placeholder : "This key can only read."}
          disabled={!canWrite}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
          onKeyDown={(event) => {
            const hasKeyboard = matchMedia("(pointer: fine), (pointer: none)").matches;
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || !hasKeyboard) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        {children}
        <button type="submit" className="primary icon" aria-label="Send" disabled={!ready}>
          <ArrowUp />
        </button>
      </div>
    </form>
  );
}
