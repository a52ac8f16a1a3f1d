// Draws the OpenAPI document, with a form to try each operation.

import { send } from "./api.js";
import { byId, element, latestOnly } from "./dom.js";

const BOUNDS = { minimum: "at least", maximum: "at most", exclusiveMaximum: "below" };

if (localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
const { paths, components } = await (await fetch("openapi.json")).json();

const resolve = (schema) => (schema?.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema);
const schemaOf = (message) => resolve(message?.content?.["application/json"].schema);
const withCode = (text = "") => text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));

function typeOf(reference) {
  const schema = resolve(reference);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(", ");
  if (schema.items) return `[${typeOf(schema.items)}]`;
  if (reference.$ref) return "object";
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  const bounds = Object.entries(BOUNDS).filter(([key]) => key in schema);
  return [schema.type, ...bounds.map(([key, words]) => `${words} ${schema[key]}`)].join(", ");
}

function fieldTable(title, schema, isRequest) {
  if (!schema) return [];
  return [element("h4", { className: "label" }, title), element("table", {}, ...fieldRows(schema, isRequest))];
}

/** A row for each field, and under it rows for the fields of any objects that it holds. */
function fieldRows(schema, isRequest, parent = "") {
  const required = (name) => isRequest && schema.required?.includes(name);
  const fields = Object.entries(schema.properties).sort(([a], [b]) => required(b) - required(a));
  return fields.flatMap(([name, field]) => {
    const facts = [
      typeOf(field),
      field.maxItems && `at most ${field.maxItems}`,
      isRequest && (required(name) ? "required" : "default" in field && `default ${JSON.stringify(field.default)}`),
    ];
    const cell = element("td", {}, ...withCode(field.description), element("small", {}, facts.filter(Boolean).join(" · ")));
    const row = element("tr", {}, element("th", { scope: "row" }, element("code", {}, parent + name)), cell);
    // A batch's results are those of its single form, which is described already.
    const inner = name !== "results" && [field, field.items, ...(field.anyOf ?? [])].find((one) => one?.$ref);
    return [row, ...(inner ? fieldRows(resolve(inner), isRequest, "↳ ") : [])];
  });
}

function trial(method, path, schema) {
  const fields = Object.entries(schema?.properties ?? {}).filter(([, field]) => field.examples);
  const example = Object.fromEntries(fields.map(([name, field]) => [name, field.examples[0]]));
  const hasBody = method === "POST";
  const json = JSON.stringify(example, null, 2);
  const inputs = hasBody
    ? [element("textarea", { value: json, rows: json.split("\n").length + 2, spellcheck: false, ariaLabel: "Request body" })]
    : Object.entries(example).map(([name, value]) => element("label", {}, name, element("input", { name, value })));
  const status = element("output", { className: "muted" });
  const answer = element("pre", { hidden: true });
  const load = latestOnly();
  const clear = () => {
    load(null);
    status.value = "";
    answer.hidden = true;
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    clear();
    const query = new URLSearchParams(new FormData(event.target));
    const sending = hasBody ? send(method, `.${path}`, inputs[0].value) : send(method, `.${path}?${query}`);
    const result = await load(sending.catch((error) => ({ error })));
    if (!result) return;
    const { error, response, answer: body } = result;
    status.value = error?.message ?? `${response.status} ${response.statusText}`;
    if (body) Object.assign(answer, { textContent: body.error ?? JSON.stringify(body, null, 2), hidden: false });
    answer.classList.toggle("refused", !response?.ok);
  };
  const actions = element("p", {}, element("button", { className: "primary" }, "Send"), status);
  return element("form", { onsubmit, oninput: clear }, element("h4", { className: "label" }, "Try it"), ...inputs, actions, answer);
}

function describe(method, path, operation) {
  const { parameters, requestBody, responses } = operation;
  const query = parameters && {
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  const request = schemaOf(requestBody) ?? query;
  const tables = [...fieldTable(query ? "Query" : "Request", request, true), ...fieldTable("Answer", schemaOf(responses[200]), false)];
  return element(
    "section",
    { className: "card", id: operation.operationId },
    element("h3", {}, element("span", { className: "tag" }, method), element("a", { href: `#${operation.operationId}` }, path)),
    element("p", {}, ...withCode(operation.description)),
    element("div", {}, ...tables),
    trial(method, path, request),
  );
}

let group = null;
for (const [path, operations] of Object.entries(paths)) {
  for (const [verb, operation] of Object.entries(operations)) {
    const method = verb.toUpperCase();
    if (group !== operation.tags[0]) byId("contents").append(element("h2", { className: "label" }, (group = operation.tags[0])));
    byId("contents").append(element("a", { href: `#${operation.operationId}` }, element("small", {}, method), path));
    byId("operations").append(describe(method, path, operation));
  }
}
// The browser looked for the address's operation before any was drawn.
if (location.hash) byId(location.hash.slice(1))?.scrollIntoView();
