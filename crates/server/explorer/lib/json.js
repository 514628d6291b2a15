// JSON handled as text. Parsing and printing it again would round large integers and reorder
// numeric names, and an edit would then store the damage.

const STRUCTURE = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/**
 * Lays out valid JSON, one member to a line.
 * @param {string} text
 */
export function indent(text) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return text.replace(STRUCTURE, (token) => {
    if (token === "{" || token === "[") return (depth++, token + newLine());
    if (token === "}" || token === "]") return (depth--, newLine() + token);
    if (token === ",") return token + newLine();
    return token === ":" ? ": " : token.trim();
  });
}

/**
 * Puts valid JSON on one line.
 * @param {string} text
 */
export function minify(text) {
  return text.replace(STRUCTURE, (token) => (token.startsWith('"') ? token : token.replace(/\s/g, "")));
}

/**
 * The elements of an array, or the names and values of an object in turn, each as JSON.
 * @param {string} text
 */
export function childrenOf(text) {
  const children = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(STRUCTURE)) {
    if (token === "{" || token === "[") {
      if (++depth === 1) start = index + 1;
      continue;
    }
    const closes = token === "}" || token === "]";
    if (depth === 1 && (closes || token === "," || token === ":")) {
      children.push(text.slice(start, index).trim());
      start = index + 1;
    }
    if (closes) depth--;
  }
  return children;
}

/**
 * An object's values as JSON, by name.
 * @param {string} text
 */
export function membersOf(text) {
  const children = childrenOf(text);
  /** @type {Map<string, string>} */
  const members = new Map();
  for (let at = 0; at < children.length; at += 2) members.set(JSON.parse(children[at]), children[at + 1]);
  return members;
}

/** @param {string} text */
export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`This is not valid JSON. ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

/**
 * What was typed, as JSON: text that is not JSON is taken for a string.
 * @param {string} typed
 */
export function jsonOrString(typed) {
  try {
    JSON.parse(typed);
    return typed;
  } catch {
    return JSON.stringify(typed);
  }
}

/**
 * The names in a path such as /address/"zip code".
 * @param {string} path
 */
export function namesIn(path) {
  return Array.from(path.matchAll(/\/(?:(["'])(.*?)\1|([^/]+))/g), (match) => match[2] ?? match[3]);
}

/**
 * @param {unknown} value
 * @param {string} path
 */
export function valueAt(value, path) {
  /** @type {(parent: unknown, name: string) => unknown} */
  const member = (parent, name) =>
    parent && typeof parent === "object" && Object.hasOwn(parent, name) ? Reflect.get(parent, name) : undefined;
  return namesIn(path).reduce(member, value);
}

/**
 * The same, from JSON and as JSON.
 * @param {string} text
 * @param {string} path
 */
export function jsonAt(text, path) {
  /** @type {(parent: string | undefined, name: string) => string | undefined} */
  const member = (parent, name) => (parent?.startsWith("{") ? membersOf(parent).get(name) : undefined);
  return namesIn(path).reduce(member, text.trim());
}
