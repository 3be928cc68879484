import { byId } from "./dom.js";
import { keep, recall } from "./kept.js";

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  byId("theme").onclick = () => {
    keep("theme", theme === "dark" ? "light" : "dark");
    setTheme(recall("theme"));
  };
}

setTheme(recall("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
