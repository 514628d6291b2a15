// Showing and editing JSON, SQL and JavaScript, in colour.

/** @import { Child } from "../lib/dom.js" */
/** @typedef {keyof typeof GRAMMARS} Language */

import { fill, h } from "../lib/dom.js";

/** Longer text stays plain, so that typing stays quick. */
const COLOURED_LENGTH_MAX = 60_000;

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const LITERAL = String.raw`(?<literal>\b(?:\d[\d.]*(?:[eE][+-]?\d+)?|true|false|null|undefined)\b)`;
const SQL_WORDS =
  "and as asc between by desc distinct escape exists from group in join like limit not offset or order select top value where";
const SCRIPT_WORDS = "break catch const continue else for function if let new of return throw try typeof var while";

/** @param {string} words */
const keywords = (words) => String.raw`(?<keyword>(?<!\.)\b(?:${words.replaceAll(" ", "|")})\b)`;

/** The name of each group is a class in the style sheet. */
const GRAMMARS = {
  json: new RegExp(String.raw`(?<name>(?:${STRING})(?=\s*:))|(?<string>${STRING})|${LITERAL}`, "g"),
  sql: new RegExp(
    String.raw`(?<comment>--.*)|(?<string>${STRING})|(?<name>@\w+)|${LITERAL}|${keywords(SQL_WORDS)}`,
    "gi",
  ),
  toml: new RegExp(String.raw`(?<comment>#.*)|(?<keyword>^\[.*)|(?<name>^\w+)|(?<string>${STRING})|${LITERAL}`, "gm"),
  script: new RegExp(
    String.raw`(?<comment>//.*|/\*[^]*?\*/)|(?<string>${STRING})|${LITERAL}|${keywords(SCRIPT_WORDS)}`,
    "g",
  ),
};

/**
 * The `@names` in a query, outside its strings and comments.
 * @param {string} query
 */
export function parameterNames(query) {
  return [...new Set([...query.matchAll(GRAMMARS.sql)].flatMap((match) => match.groups?.name ?? []))];
}

/**
 * @param {string} text
 * @param {Language} language
 * @returns {Child}
 */
function coloured(text, language) {
  if (text.length > COLOURED_LENGTH_MAX) return text;
  const parts = [];
  let done = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(GRAMMARS[language])) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    parts.push(text.slice(done, index), h("span", `token-${kind}`, token));
    done = index + token.length;
  }
  return [parts, text.slice(done)];
}

/**
 * @param {string} label
 * @param {string} text
 * @param {Language} [language]
 */
export function codeBlock(label, text, language) {
  const content = language ? coloured(text, language) : text;
  return h("pre", { className: "code", role: "region", ariaLabel: label, tabIndex: 0 }, content);
}

/** A text area with clear letters, lying exactly over a coloured copy of its text. */
export class Editor {
  #language;
  #copy = h("pre", { ariaHidden: "true" });

  /**
   * @param {string} label
   * @param {Language} language
   * @param {string} value
   */
  constructor(label, language, value) {
    this.#language = language;
    this.area = h("textarea", { ariaLabel: label, value, spellcheck: false, oninput: () => this.#paint() });
    this.element = h("div", "editor", h("div", {}, this.#copy, this.area));
    this.#paint();
  }

  get text() {
    return this.area.value;
  }

  /**
   * Marks a stretch of the text until the next edit, and puts the caret at its start.
   * @param {{ start: number, end: number }} stretch
   */
  mark(stretch) {
    this.#paint(stretch);
    this.area.focus();
    this.area.setSelectionRange(stretch.start, stretch.start);
  }

  /** @param {{ start: number, end: number }} [marked] */
  #paint(marked) {
    const part = (/** @type {number} */ from, to = Infinity) => coloured(this.text.slice(from, to), this.#language);
    const parts = marked
      ? [part(0, marked.start), h("mark", {}, part(marked.start, marked.end)), part(marked.end)]
      : part(0);
    // An empty last line takes room only if a line break follows it.
    fill(this.#copy, parts, "\n");
  }
}
