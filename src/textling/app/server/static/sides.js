// The page around the chat: the theme, the clock, and the sides that open over a narrow screen.

import { byId } from "./dom.js";

const root = document.documentElement;
let opener = null;

if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
byId("theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", root.dataset.theme);
};

function tick() {
  const parts = new Intl.DateTimeFormat(undefined, { timeStyle: "short" }).formatToParts();
  byId("clock").textContent = parts.map(({ type, value }) => (type === "dayPeriod" ? "" : value)).join("").trim();
}
tick();
setInterval(tick, 10_000);

for (const button of document.querySelectorAll(".opens")) {
  button.onclick = () => {
    const side = byId(button.getAttribute("aria-controls"));
    opener = button;
    side.classList.add("open");
    byId("phone").inert = true;
    side.querySelector(".close").focus();
  };
}
for (const button of document.querySelectorAll(".close")) button.onclick = closeSide;
matchMedia("(max-width: 1079px)").onchange = closeSide;

export function closeSide() {
  document.querySelector(".side.open")?.classList.remove("open");
  byId("phone").inert = false;
  opener?.focus();
  opener = null;
}
