// Calls the server, and asks for its token if it has one.

import { element } from "./dom.js";

let asking = null;

/** Sends a request, and returns the response whatever its status. `body` is JSON text. */
export async function send(method, path, body) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(path, { method, headers, body }).catch(() => {
      throw new Error("The server does not answer. Is textling serve still running?");
    });
    if (response.status !== 401) return response;
    if (token === sessionStorage.getItem("token")) await (asking ??= askForToken(Boolean(token)));
  }
}

/** The answer to a request, with the server's `timing` in milliseconds. A refusal is thrown, with the server's reason. */
export async function call(method, path, body) {
  const response = await send(method, `v1/${path}`, body && JSON.stringify(body));
  const answer = response.status === 204 ? {} : await response.json();
  if (!response.ok) throw new Error(answer.error);
  return { ...answer, timing: Number(response.headers.get("server-timing")?.split("dur=")[1]) };
}

function askForToken(wasWrong) {
  const input = element("input", { type: "password", required: true, pattern: "[!-~]+", ariaLabel: "Token" });
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", {}, wasWrong ? "That token is wrong" : "This server needs its token"),
    element("p", { className: "muted" }, "It is the value of TEXTLING_TOKEN or --token."),
    input,
    element("button", { className: "primary" }, "Continue"),
  );
  const dialog = document.body.appendChild(element("dialog", { className: "card" }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (input.checkValidity()) sessionStorage.setItem("token", input.value);
      dialog.remove();
      asking = null;
      resolve();
    };
  });
}
