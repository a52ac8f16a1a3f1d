// Calls the server, and asks for its token if it has one.

import { element } from "./dom.js";

/** The server is not there. The same request may work later. */
export class Offline extends Error {
  message = "The server does not answer. Is textling serve still running?";
}

/** The user closed the dialog that asks for the token. */
export class Locked extends Error {
  message = "This server needs its token.";
}

// Requests that are refused together share one dialog, however late each refusal comes.
let asking = null;
let dialogsClosed = 0;

/** Sends a request, and returns the response with its JSON whatever its status. `body` is JSON text. */
export async function send(method, path, body) {
  for (;;) {
    const [token, closedBefore] = [sessionStorage.getItem("token"), dialogsClosed];
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    let response;
    try {
      response = await fetch(path, { method, headers, body });
      // What is not JSON comes from a proxy, in the server's absence.
      if (response.status !== 401) return { response, answer: response.status === 204 ? null : await response.json() };
    } catch {
      throw new Offline();
    }
    if (closedBefore === dialogsClosed) asking ??= askForToken(Boolean(token));
    if (!(asking ? await asking : token !== sessionStorage.getItem("token"))) throw new Locked();
  }
}

/** The answer to a request, with the server's `timing` in milliseconds. A refusal is thrown, with the server's reason. */
export async function call(method, path, fields) {
  const { response, answer } = await (method === "POST"
    ? send(method, `v1/${path}`, JSON.stringify(fields))
    : send(method, `v1/${path}?${new URLSearchParams(fields)}`));
  if (!response.ok) throw new Error(answer.error);
  return { ...answer, timing: Number(response.headers.get("server-timing")?.split("dur=")[1]) };
}

/** Answers whether a token was given. */
function askForToken(wasWrong) {
  const input = element("input", { type: "password", required: true, pattern: " *[!-~]+ *", ariaLabel: "Token" });
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", {}, wasWrong ? "That token is wrong" : "This server needs its token"),
    element("p", { className: "muted" }, "It is the value of TEXTLING_TOKEN or --token."),
    input,
    element("button", { className: "primary", value: "given" }, "Continue"),
    element("button", { className: "quiet", formNoValidate: true, value: "" }, "Cancel"),
  );
  const dialog = document.body.appendChild(element("dialog", { className: "card" }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const given = dialog.returnValue === "given";
      if (given) sessionStorage.setItem("token", input.value.trim());
      else sessionStorage.removeItem("token");
      dialog.remove();
      asking = null;
      dialogsClosed++;
      resolve(given);
    };
  });
}
