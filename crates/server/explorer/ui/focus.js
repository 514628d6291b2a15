// When the focused control is replaced, hidden or disabled, the focus stays where it was on the page.

/** @type {HTMLElement[]} The last control that was focused outside a dialog, and its ancestors. */
let path = [];

export function keepFocus() {
  document.addEventListener("focusin", (event) => {
    const elements = event.composedPath().filter((target) => target instanceof HTMLElement);
    if (!elements[0]?.closest("dialog")) path = elements;
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] };
  new MutationObserver(restore).observe(document.body, changes);
}

/** @param {Element} element */
function isUsable(element) {
  return element.checkVisibility() && !element.matches(":disabled");
}

function restore() {
  const [lost, active] = [path[0], document.activeElement];
  if (!lost || isUsable(lost) || (active !== document.body && active !== lost)) return;
  const around = path.find((element) => element !== document.body && isUsable(element));
  if (!around || around === document.documentElement) return;
  const nameOf = (/** @type {HTMLElement} */ element) => element.ariaLabel ?? element.textContent;
  const controls = /** @type {NodeListOf<HTMLElement>} */ (around.querySelectorAll(lost.localName));
  const twins = [...controls].filter((other) => nameOf(other) === nameOf(lost) && isUsable(other));
  // Any other control might act on a key that was meant for the lost one.
  if (twins.length === 1) twins[0].focus({ preventScroll: true });
  if (twins[0] !== document.activeElement) Object.assign(around, { tabIndex: -1 }).focus({ preventScroll: true });
}
