import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { PLACES } from "./places.ts";

const CHORD_MS = 1500;

function moveFocus(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  rows[Math.max(rows.indexOf(document.activeElement as HTMLElement) + by, 0)]?.focus();
}

/** Single keys only move about. None approves, sends or deletes. */
export function useShortcuts(openPalette: () => void): void {
  useEffect(() => {
    let chordUntil = 0;
    function onKey(event: KeyboardEvent): void {
      const { key, metaKey, ctrlKey, altKey, timeStamp } = event;
      const target = event.target as HTMLElement;
      if (document.querySelector("dialog[open]")) return;
      const typing = target.matches("input, textarea, select");
      if (typing && key === "Escape") target.blur();
      const palette = key === "k" && (metaKey || ctrlKey);
      if (!palette && (typing || metaKey || ctrlKey || altKey)) return;
      const place = timeStamp < chordUntil && PLACES.find((candidate) => candidate.key === key);
      chordUntil = key === "g" ? timeStamp + CHORD_MS : 0;
      if (palette || key === "?") openPalette();
      else if (place) navigate(place.href);
      else if (key === "c") navigate("/chat");
      else if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
      else if (key === "/") document.querySelector<HTMLElement>("[type=search], #composer")?.focus();
      else if (/^\d$/.test(key)) document.querySelector<HTMLElement>(`[data-key="${key}"]`)?.click();
      else return;
      event.preventDefault();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [openPalette]);
}
