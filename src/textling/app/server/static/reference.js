// Draws the OpenAPI document, with a form to try each operation.

import { send } from "./api.js";
import { byId, element } from "./dom.js";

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
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  const bounds = Object.entries(BOUNDS).filter(([key]) => key in schema);
  return [schema.type, ...bounds.map(([key, words]) => `${words} ${schema[key]}`)].join(", ");
}

function fieldTable(title, schema, isRequest) {
  if (!schema) return [];
  const required = (name) => isRequest && schema.required?.includes(name);
  const fields = Object.entries(schema.properties).sort(([a], [b]) => required(b) - required(a));
  const rows = fields.map(([name, field]) => {
    const facts = [
      typeOf(field),
      field.maxItems && `at most ${field.maxItems}`,
      required(name) ? "required" : "default" in field && `default ${JSON.stringify(field.default)}`,
    ];
    const cell = element("td", {}, ...withCode(field.description), element("small", {}, facts.filter(Boolean).join(" · ")));
    return element("tr", {}, element("th", { scope: "row" }, element("code", {}, name)), cell);
  });
  return [element("h4", { className: "label" }, title), element("table", {}, ...rows)];
}

function trial(method, path, schema) {
  const fields = Object.entries(schema?.properties ?? {}).filter(([, field]) => field.examples);
  const example = Object.fromEntries(fields.map(([name, field]) => [name, field.examples[0]]));
  const hasBody = method === "POST";
  const json = JSON.stringify(example, null, 2);
  const inputs = hasBody
    ? [element("textarea", { value: json, rows: json.split("\n").length, spellcheck: false, ariaLabel: "Request body" })]
    : Object.entries(example).map(([name, value]) => element("label", {}, name, element("input", { name, value })));
  const status = element("output", { className: "muted" });
  const answer = element("pre", { hidden: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      const query = new URLSearchParams(new FormData(event.target));
      const response = await (hasBody ? send(method, `.${path}`, inputs[0].value) : send(method, `.${path}?${query}`));
      const text = await response.text();
      status.value = `${response.status} ${response.statusText}`;
      Object.assign(answer, { textContent: text && JSON.stringify(JSON.parse(text), null, 2), hidden: !text });
    } catch (error) {
      status.value = error.message;
    }
  };
  const actions = element("p", {}, element("button", { className: "primary" }, "Send"), status);
  return element("form", { onsubmit }, element("h4", { className: "label" }, "Try it"), ...inputs, actions, answer);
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
    element("h3", {}, element("span", { className: "tag" }, method), path),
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
