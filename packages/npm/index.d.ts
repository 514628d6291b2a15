/// <reference lib="esnext.disposable" />

/** Starts an emulator on a free port, with the flags of the `cosmolite` command. */
export function start(...flags: string[]): Promise<Emulator>;

/** The file that `COSMOLITE_BIN` names, or else the one in this platform's package. */
export function findBinary(): string;

/** The emulator refused a control request. */
export class ControlError extends Error {
  readonly status: number;
}

/** A block spent more than its budget, or scanned when it must not. */
export class BudgetError extends Error {
  readonly costs: Cost[];
}

export interface Connection {
  readonly endpoint: string;
  readonly key: string;
  readonly connectionString: string;
  /** PEM, for the `ca` of an `https.Agent`. */
  readonly certificate: string;
  /** Null unless the certificate is a generated one that could be kept. */
  readonly certificatePath: string | null;
}

/** It stops on `stop()`, at the end of an `await using` block, or when this process ends. */
export interface Emulator extends Connection, AsyncDisposable {
  /** Resolves once the port is free. */
  stop(): Promise<void>;
  clock(): Promise<Clock>;
  /** Lets whole seconds pass, and resolves once the purge has done what they pay for. */
  advanceClock(seconds: number): Promise<Clock>;
  freezeClock(): Promise<Clock>;
  resumeClock(): Promise<Clock>;
  stats(): Promise<Stats>;
  containerStats(database: string, container: string): Promise<ContainerStats>;
  /** Changes the settings that are given, and returns them all. */
  configure(settings: Partial<Settings>): Promise<Settings>;
  /** Returns to the seed, or to no data. With `--data-path` it needs `force`. */
  reset(options?: { force?: boolean }): Promise<void>;
  /** Splits the widest partition key range, and returns the ids of its halves. */
  split(database: string, container: string): Promise<string[]>;
  /** The regions in order of failover priority. Each change of them gives the same list. */
  regions(): Promise<Region[]>;
  addRegion(name: string, options?: { lagSeconds?: number }): Promise<Region[]>;
  removeRegion(name: string): Promise<Region[]>;
  /** Sets how long writes take between the region and the hub, on the emulator's clock. */
  setRegionLag(name: string, seconds: number): Promise<Region[]>;
  takeRegionDown(name: string, options?: { outage?: Outage }): Promise<Region[]>;
  bringRegionUp(name: string): Promise<Region[]>;
  /** Makes the region the hub. With `force`, the writes that have not reached it are lost. */
  failOver(name: string, options?: { force?: boolean }): Promise<Region[]>;
  saveSnapshot(name: string): Promise<void>;
  restoreSnapshot(name: string): Promise<void>;
  deleteSnapshot(name: string): Promise<void>;
  /** Makes matching requests fail, wait or lose their connection. */
  addFault(rule: FaultRule): Promise<Fault>;
  faults(): Promise<Fault[]>;
  clearFaults(): Promise<void>;
  /** The latest requests whose `sequence` is above `after`, oldest first. */
  requests(after?: number): Promise<LoggedRequest[]>;
  /** Request units since the start, by container, operation and query shape. */
  costs(): Promise<Cost[]>;
  /** Runs the block, and rejects with a `BudgetError` if it has spent more. */
  budget(requestUnits: number, block: () => unknown, options?: { allowScans?: boolean }): Promise<Spending>;
  /** Calls any route under `/_cosmolite/`, and returns its JSON. */
  control(method: string, route: string, body?: object): Promise<any>;
}

export interface Clock {
  /** Unix seconds. */
  now: number;
  frozen: boolean;
}

export interface Settings {
  throttle: boolean;
  purgeDelaySeconds: number;
}

export type Pricing = "manual" | "autoscale" | "serverless";

export type Outage = "unavailable" | "refused" | "silent";

export interface RegionStats {
  name: string;
  hub: boolean;
  writable: boolean;
  up: boolean;
  lagSeconds: number;
  incomingWrites: number;
  unconfirmedWrites: number;
  behindSeconds: number;
  requestRu: number;
  replicationRu: number;
  estimatedBill: Record<Pricing, number>;
}

export interface Region extends RegionStats {
  endpoint: string;
  status: "up" | "down";
  outage: Outage;
}

export interface Stats {
  regions: RegionStats[];
  billing: "provisioned" | "serverless";
  clock: Clock;
  containers: ContainerStats[];
  prices: Record<Pricing, number>;
  estimatedBill: Record<Pricing, number>;
}

export interface Traffic {
  seconds: number;
  operations: Record<"creates" | "reads" | "updates" | "deletes" | "queries", number>;
  byHour: number[];
  hotKeyShare: number;
  queries: { request: object; byKey: boolean; runs: number; itemsLoaded: number }[];
}

export interface ContainerStats {
  database: string;
  id: string;
  items: number;
  expiredPending: number;
  expiredPurged: number;
  requestRu: number;
  expiryRu: number;
  billedRu: number;
  /** Requests that found the budget spent. Only those in `refused` got 429. */
  throttled: number;
  refused: number;
  peakRuPerSecond: number;
  peakBacklog: number;
  wouldThrottle: Record<Pricing, boolean>;
  traffic: Traffic;
  defaultTtl: number | null;
  partitions: number;
  throughput: { mode: Pricing; ruPerSecond: number };
  sharedThroughput: boolean;
  estimatedBill: Record<Pricing, number>;
}

export type Operation =
  | "create"
  | "upsert"
  | "read"
  | "replace"
  | "patch"
  | "delete"
  | "batch"
  | "deleteByKey"
  | "readFeed"
  | "changeFeed"
  | "query"
  | "execute"
  | "queryPlan"
  | "keyRanges"
  | "metadata"
  | "account"
  | "addresses"
  | "barrier";

/** It needs a `status`, a `delayMs` or a `drop`. A filter that is left out matches everything. */
export interface FaultRule {
  /** Any error, from 400 to 599. */
  status?: number | null;
  substatus?: number | null;
  retryAfterMs?: number | null;
  delayMs?: number | null;
  drop?: "before" | "after" | null;
  operations?: Operation[];
  database?: string | null;
  container?: string | null;
  region?: string | null;
  count?: number | null;
  rate?: number | null;
  seed?: number;
}

export interface Fault extends Required<FaultRule> {
  id: number;
  hits: number;
}

export interface Cost {
  database: string;
  container: string;
  operation: Operation;
  query: string | null;
  count: number;
  charge: number;
  scans: number;
}

export interface Spending {
  charge: number;
  /** The costliest comes first. */
  costs: Cost[];
}

export interface LoggedRequest {
  sequence: number;
  operation: Operation;
  database: string | null;
  container: string | null;
  region: string | null;
  status: number;
  substatus: number | null;
  charge: number;
  durationMs: number;
  query: string | null;
  id: string | null;
  key: unknown[] | string | null;
  message: string | null;
  hint: string | null;
  scanned: boolean;
  fault: boolean;
}
