// The pages that belong to no database.

import { faultsView } from "./faults.js";
import { forecastView } from "./forecast.js";
import { snapshotsView } from "./snapshots.js";

export const TOOLS = /** @type {const} */ ([
  { name: "faults", label: "Fault rules", picture: "fault", view: faultsView },
  { name: "snapshots", label: "Snapshots", picture: "snapshot", view: snapshotsView },
  { name: "forecast", label: "Forecast", picture: "forecast", view: forecastView },
]);
