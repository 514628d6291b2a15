// Building elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined | Children} Child */
/** @typedef {{ [index: number]: Child, length: number }} Children */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {...Child} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return fill(element, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, children);
}

/**
 * Replaces the element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  const add = (/** @type {Child} */ child) => {
    if (typeof child === "string" || child instanceof Node) fragment.append(child);
    else if (child) Array.from(child).forEach(add);
  };
  add(children);
  element.replaceChildren(fragment);
  return element;
}

/**
 * Fills the element, and scrolls as little as it takes to show it.
 * @param {Element} element
 * @param {...Child} children
 */
export function reveal(element, ...children) {
  fill(element, children).scrollIntoView({ block: "nearest" });
}
