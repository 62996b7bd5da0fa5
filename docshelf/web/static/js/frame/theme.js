// Light or dark: the system's, unless the user chose the other.

import { $ } from "../base/dom.js";

export function startTheme() {
  const { style } = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  style.colorScheme = localStorage.theme ?? "";
  $("theme").onclick = () => {
    const other = (style.colorScheme || system()) === "dark" ? "light" : "dark";
    style.colorScheme = other === system() ? "" : other;
    localStorage.theme = style.colorScheme;
  };
}
