// Who is in the chat, who is writing, and in which language.

import { byId, element } from "./dom.js";
import { OWN_LOCALE } from "./values.js";

/** The name that the others call the user by. */
export const ME = "Alex";
const [PAIR, GROUP] = [["Sam"], ["Sam", "Ana"]];
const LOCALES =
  "en-US en-GB es-ES pt-BR fr-FR de-DE it-IT nl-NL pl-PL tr-TR ru-RU uk-UA ar-EG hi-IN id-ID vi-VN ja-JP ko-KR zh-CN";

let others = PAIR;
let chosenLocale = OWN_LOCALE;

export let speaker = ME;
export const locale = () => byId("locale").value;

/** Sets the chat up for a sample's speakers and locale. */
export function resetChat(speakers = [], sampleLocale = chosenLocale) {
  byId("locale").value = sampleLocale;
  setOthers(speakers.includes(GROUP.at(-1)) ? GROUP : PAIR, ME);
}

export function onLocaleChange(listener) {
  byId("locale").onchange = () => {
    chosenLocale = locale();
    listener();
  };
}

function setOthers(names, writer) {
  others = names;
  const isGroup = others === GROUP;
  byId("phone").classList.toggle("group", isGroup);
  byId("members").textContent = others.join(" and ");
  byId("role").textContent = isGroup ? `They call you ${ME}` : "You write both sides";
  byId("invite").hidden = isGroup;
  setSpeaker(writer);
}

const nextSpeaker = () => others[others.indexOf(speaker) + 1] ?? ME;

function setSpeaker(name) {
  speaker = name;
  const [mine, next] = [speaker === ME, nextSpeaker()];
  const label = `Write as ${next === ME ? "yourself" : next}`;
  Object.assign(byId("speaker"), { textContent: mine ? "Me" : speaker, ariaLabel: label, title: label });
  byId("speaker").classList.toggle("other", !mine);
  byId("draft").placeholder = mine ? "Message" : `Message from ${speaker}`;
}

byId("speaker").onclick = () => {
  setSpeaker(nextSpeaker());
  byId("draft").focus();
};
byId("invite").onclick = () => {
  setOthers(GROUP, GROUP.at(-1));
  byId("draft").focus();
};

/** A language's own name for itself. */
export function languageName(tag) {
  const name = new Intl.DisplayNames(tag, { type: "language" }).of(tag.split("-")[0]);
  return name[0].toLocaleUpperCase(tag) + name.slice(1);
}

for (const value of new Set([OWN_LOCALE, ...LOCALES.split(" ")])) {
  byId("locale").append(element("option", { value }, `${languageName(value)} · ${value}`));
}
