// Builds elements. Strings become text nodes, so nothing that a user wrote is ever read as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** Makes `item` the one element of its group that Tab stops at; arrow keys reach the others. */
export function setTabStop(group, item) {
  for (const other of group) other.tabIndex = other === item ? 0 : -1;
}

/** Wraps an async function so that a call answers null once a later call has begun. */
export function latestOnly(load) {
  let latest = 0;
  return async (...values) => {
    const turn = ++latest;
    const result = await load(...values);
    return turn === latest ? result : null;
  };
}
