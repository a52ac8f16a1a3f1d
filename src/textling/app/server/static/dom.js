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

/** Makes a function that awaits a result, and answers null if it has been given a later one meanwhile. */
export function latestOnly() {
  let latest = 0;
  return async (pending) => {
    const turn = ++latest;
    const result = await pending;
    return turn === latest ? result : null;
  };
}
