// Joins the form's fields with the YAML or JSON that the user typed, into the body of one request.
// The text is never parsed and written again, so that its values keep their spelling and its errors their lines.

/** Blank lines, comments and the mark of a document's start. */
const PREAMBLE = /^(?:[ \t]*(?:#.*|---[ \t]*)?\n)*/;

const entriesOf = (keys) => Object.entries(keys).map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`);

function withinBraces(before, rest, entries) {
  const isEmpty = /^\s*}/.test(rest);
  return `${before}${[...entries, ...(isEmpty ? [] : [''])].join(', ')}${rest}`;
}

/** JSON is sent as such, because YAML forbids the tabs with which it may be indented. */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Returns the body and its media type. */
export function bodyOf(text, keys) {
  const [preamble] = text.match(PREAMBLE);
  const [indent] = text.slice(preamble.length).match(/^[ \t]*/);
  const start = preamble.length + indent.length;
  if (text[start] === '{') {
    const body = withinBraces(text.slice(0, start + 1), text.slice(start + 1), entriesOf(keys));
    return {body, type: isJson(body) ? 'application/json' : 'application/yaml'};
  }
  return {body: [text.replace(/\n$/, ''), ...entriesOf(keys).map((entry) => indent + entry), ''].join('\n'), type: 'application/yaml'};
}
