export type Theme = "system" | "light" | "dark";

export const currentTheme = (): Theme => (localStorage.getItem("theme") as Theme | null) ?? "system";

export function applyTheme(theme?: Theme): void {
  if (theme) localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = currentTheme();
}
