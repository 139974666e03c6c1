import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { type Send, useAction, useCanWrite } from "../api/hooks.ts";
import { Problem } from "./states.tsx";

export type Fields = Record<string, string | undefined>;

/** Trimmed, and without those left empty. */
export const fieldsOf = (form: HTMLFormElement): Fields =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]));

interface FormProps {
  submit: string;
  act: (send: Send, fields: Fields) => Promise<unknown>;
  onDone?: () => void;
  danger?: boolean;
  children: ReactNode;
}

export function Form({ submit, act, onDone, danger, children }: FormProps): ReactNode {
  const action = useAction(act);
  return (
    <form
      onChange={() => action.isSuccess && action.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        action.mutateAsync(fieldsOf(event.currentTarget)).then(onDone, () => undefined);
      }}
    >
      <fieldset className="stack" disabled={!useCanWrite()}>
        {children}
        <Problem error={action.error} />
        <div className="line">
          <button type="submit" className={danger ? "danger" : "primary"} disabled={action.isPending}>
            {submit}
          </button>
          <span role="status" className="ink good">
            {action.isSuccess && "Saved"}
          </span>
        </div>
      </fieldset>
    </form>
  );
}

type FieldProps = ComponentProps<"input"> &
  ComponentProps<"select"> &
  ComponentProps<"textarea"> & {
    label: string;
    hint?: ReactNode;
    /** Value to text. */
    options?: Record<string, string>;
  };

/** A select where there are `options`, a text area where there are `rows`. */
export function Field({ label, hint, options, ...props }: FieldProps): ReactNode {
  const id = useId();
  const shared = { id, autoComplete: "off", "aria-describedby": hint ? `${id}-hint` : undefined, ...props };
  const Text = props.rows ? "textarea" : "input";
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options ? (
        <select {...shared}>
          {Object.entries(options).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      ) : (
        <Text autoCapitalize="off" spellCheck={false} {...shared} />
      )}
      {hint && (
        <small id={`${id}-hint`} className="dim">
          {hint}
        </small>
      )}
    </div>
  );
}

export function Dialog(props: { title: string; bare?: boolean; onClose: () => void; children: ReactNode }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={props.title}
      className={props.bare ? "bare" : "stack"}
      closedby={props.bare ? "any" : "closerequest"}
      onClose={props.onClose}
    >
      {!props.bare && (
        <div className="line">
          <h2 className="grow">{props.title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={() => dialog.current?.close()}>
            <X />
          </button>
        </div>
      )}
      {props.children}
    </dialog>
  );
}

interface OpenerProps {
  name: string;
  title?: string;
  className?: string;
  children: (close: () => void) => ReactNode;
}

/** A button that opens a dialog in which something is changed. */
export function Opener({ name, title = name, className, children }: OpenerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button type="button" className={className} disabled={!useCanWrite()} onClick={() => setOpen(true)}>
        {name}
      </button>
      {open && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface ActProps {
  name: string;
  className?: string;
  disabled?: boolean;
  act: (send: Send) => Promise<unknown>;
}

export function Act({ name, className, disabled, act }: ActProps): ReactNode {
  const action = useAction(act);
  return (
    <>
      <button
        type="button"
        className={className}
        disabled={!useCanWrite() || disabled || action.isPending}
        onClick={() => action.mutate()}
      >
        {name}
      </button>
      {action.error && (
        <span role="alert" className="ink bad text">
          {action.error.message}
        </span>
      )}
    </>
  );
}

/** For what cannot be undone. `children` say what will happen. */
export function Confirm({ name, act, children }: ActProps & { children: ReactNode }): ReactNode {
  return (
    <Opener name={name} title="Are you sure?" className="quiet">
      {(close) => (
        <Form submit={name} act={act} onDone={close} danger>
          <p className="text">{children}</p>
        </Form>
      )}
    </Opener>
  );
}
