import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { type ApiError, call, queryClient, SESSION_KEY } from "../api/client.ts";
import icon from "../icon.svg";
import { Field, fieldsOf } from "../ui/forms.tsx";
import { Problem } from "../ui/states.tsx";

/** Shown in place of any page, which then opens once the person has signed in. */
export function SignIn({ signedIn }: { signedIn: boolean }): ReactNode {
  const [askTenant, setAskTenant] = useState(false);
  const code = useLocationProperty(() => (location.pathname === "/sign-in" ? location.hash.slice(1) : ""));
  const { mutate, error, isPending } = useMutation<unknown, ApiError, object>({
    mutationFn: (body) => call("POST", "/session", body),
    onError: (failure) => failure.code === "tenant-required" && setAskTenant(true),
    onSuccess(current) {
      queryClient.setQueryData(SESSION_KEY, current);
      if (location.pathname === "/sign-in") navigate("/tasks", { replace: true });
    },
  });
  useEffect(() => {
    if (!code) return;
    navigate("/sign-in", { replace: true });
    mutate({ code });
  }, [code, mutate]);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ key: "", ...fieldsOf(event.currentTarget) });
      }}
    >
      <title>Sign in · Agentikas</title>
      <img src={icon} alt="" width={36} height={36} />
      <h1>Sign in to Agentikas</h1>
      <p className="dim">
        Open the link that <code>npm start</code> printed, or paste a key.
      </p>
      <Field label="Key" name="key" type="password" placeholder="ak_…" autoComplete="current-password" required />
      {askTenant && <Field label="Tenant" name="tenant" defaultValue="local" required />}
      <Problem error={error} />
      <button type="submit" className="primary" disabled={isPending}>
        Sign in
      </button>
      {signedIn && (
        <Link href="/tasks" className="button">
          You are already signed in: go on
        </Link>
      )}
    </form>
  );
}
