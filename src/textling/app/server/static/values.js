// Shows what was found as a person would write it.

const ISO = /^(\d{4}-\d\d-\d\d)?T?(?:(\d\d:\d\d:\d\d)(?:\.\d+)?([+-]\d\d:\d\d)?)?$/;
const OTHER_SCRIPT = /[\p{L}--\p{Script=Latin}]/v;

/** The browser's language. Some Linux systems add a suffix that is no part of a tag. */
export const OWN_LOCALE = navigator.language.split("@")[0];

/** The properties that keep text in its own order. Among right-to-left words, groups of digits would swap places. */
export const inOwnOrder = (text) => ({ dir: "auto", className: OTHER_SCRIPT.test(text) ? "" : "ltr" });

export const valueOf = (link) => (link.type === "datetime" ? when(link) : link.value);

/** An ISO 8601 `value` and `until` in words. A time stays that of its own zone, which is named. */
export function when({ value, until }) {
  const [start, end] = [value, until].map((iso) => iso && ISO.exec(iso));
  if (!start) return value;
  const [, day, time, offset] = start;
  const year = day?.startsWith(new Date().getFullYear()) ? undefined : "numeric";
  const format = new Intl.DateTimeFormat(OWN_LOCALE, {
    timeZone: "UTC",
    ...(day && { weekday: "short", day: "numeric", month: "short", year }),
    ...(time && { hour: "numeric", minute: "2-digit" }),
  });
  const moment = (parts) => new Date(`${parts[1] ?? day ?? "2000-01-01"}T${parts[2] ?? "00:00:00"}Z`);
  const words = end ? format.formatRange(moment(start), moment(end)) : format.format(moment(start));
  return offset ? `${words} UTC${offset.replace("+00:00", "")}` : words;
}

/** The browser's clock, as the API's `now`. */
export function localTime() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** The properties of an anchor that opens a link or an action. */
export const opening = (link) => (link?.uri ? { href: link.uri, target: "_blank", rel: "noopener noreferrer" } : {});

/** The properties of a button that copies `text`. Browsers lend their clipboard only to loopback and HTTPS. */
export const copying = (text) => ({
  hidden: !navigator.clipboard,
  async onclick({ currentTarget }) {
    await navigator.clipboard.writeText(text);
    currentTarget.textContent = "Copied";
  },
});
