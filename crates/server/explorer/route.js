// The place in the explorer, kept in the URL as #/database/container/tab, or as #tool.

/** @param {...string} parts */
export function link(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

/** @returns {{ tool?: string, database?: string, id?: string, tab?: string }} */
export function currentRoute() {
  try {
    const [tool, database, id, tab] = location.hash
      .slice(1)
      .split("/")
      .map((part) => decodeURIComponent(part) || undefined);
    return { tool, database, id, tab };
  } catch {
    return {};
  }
}

/** @param {...string} parts */
export function navigate(...parts) {
  location.hash = link(...parts);
}
