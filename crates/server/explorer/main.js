// The data explorer: a client of the REST and control APIs. `api/` calls them, `monitor.js` keeps
// the account's state fresh, `views/` show it, and `ui/` and `lib/` hold what views share.

import { canSign } from "./api/key.js";
import { onProblem, poll, refresh } from "./monitor.js";
import { warnOfDrafts } from "./ui/draft.js";
import { keepFocus } from "./ui/focus.js";
import { applySavedTheme } from "./ui/theme.js";
import { insecureView, keyView, unreachableView } from "./views/gate.js";
import { shell } from "./views/shell.js";

/** @type {(() => Node) | undefined} */
let shown;

/** @param {() => Node} view */
function show(view) {
  if (view === shown) return;
  shown = view;
  document.body.replaceChildren(view());
}

applySavedTheme();
keepFocus();
warnOfDrafts();
if (canSign) {
  onProblem((problem) => {
    document.body.classList.toggle("offline", problem === "unreachable");
    if (problem === "key") show(keyView);
    else if (!problem) show(shell);
    // An open page stays, so that a restart of the emulator loses no edit.
    else if (!shown) show(unreachableView);
  });
  await refresh();
  poll();
} else {
  show(insecureView);
}
