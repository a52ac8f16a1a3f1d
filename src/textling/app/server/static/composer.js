// The box in which a message is written.

import { byId } from "./dom.js";

// The recent turns then fit the server's default limit on a body.
const LONGEST = 10_000;
const ONE_EMOJI = /^\p{RGI_Emoji}$/v;

const draft = byId("draft");
let isInserting = false;
let reported = "";

/** What emoji are suggested for. */
export const beforeCaret = () => draft.value.slice(Math.max(draft.selectionStart - LONGEST, 0), draft.selectionStart);

/** `onEdit` is called when the user changes what is before the caret, with any emoji that they typed themselves. */
export function watchComposer({ onEdit, onSend }) {
  const report = (emoji) => {
    reported = beforeCaret();
    onEdit(emoji);
  };
  draft.oninput = ({ data }) => {
    fit();
    if (!isInserting) report(data?.match(ONE_EMOJI)?.[0]);
  };
  draft.onkeyup = draft.onclick = () => {
    if (beforeCaret() !== reported) report();
  };
  draft.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    draft.form.requestSubmit();
  };
  draft.form.onsubmit = (event) => {
    event.preventDefault();
    fit();
    if (byId("send").disabled) return;
    onSend(draft.value.trim());
    setDraft("");
    draft.focus();
    report();
  };
}

export function setDraft(text) {
  draft.value = text;
  reported = beforeCaret();
  fit();
}

/** Puts an emoji at the caret, as one step that Undo takes back. */
export function insert(emoji) {
  const focused = document.activeElement;
  draft.focus();
  // No other way of editing enters the browser's undo history. Setting the selection parts it from what is typed.
  const endStep = () => draft.setSelectionRange(draft.selectionStart, draft.selectionEnd);
  endStep();
  isInserting = true;
  document.execCommand("insertText", false, emoji);
  isInserting = false;
  endStep();
  reported = beforeCaret();
  if (byId("panel").contains(focused)) focused.focus();
  // On a touch screen, focus would raise the keyboard over the chat.
  else if (focused === document.body && !matchMedia("(pointer: fine)").matches) draft.blur();
}

function fit() {
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight + 2}px`;
  const { length } = draft.value.trim();
  const [count, limit] = [length, LONGEST].map((number) => number.toLocaleString("en"));
  byId("too-long").textContent = length > LONGEST ? `This has ${count} characters. Shorten it to ${limit} to send it.` : "";
  byId("send").disabled = !length || length > LONGEST;
}
