// The shapes of the emulator's replies, as far as the explorer reads them.

/**
 * @typedef {{ now: number, frozen: boolean }} Clock
 * @typedef {{ throttle: boolean, purgeDelaySeconds: number }} Settings
 * @typedef {{ manual: number, autoscale: number, serverless: number }} Bill
 * @typedef {{ mode: keyof Bill, ruPerSecond: number }} Throughput
 * @typedef {{ database: string, id: string }} ContainerName
 * @typedef {{ id: string, body: string }} Procedure
 */

/**
 * @typedef {object} ContainerStats
 * @property {string} database
 * @property {string} id
 * @property {number} items
 * @property {number} expiredPending
 * @property {number} expiredPurged
 * @property {number} requestRu
 * @property {number} expiryRu
 * @property {number} throttled
 * @property {number | null} defaultTtl
 * @property {number} partitions
 * @property {Throughput} throughput
 * @property {boolean} sharedThroughput
 * @property {Bill} estimatedBill
 */

/**
 * @typedef {object} Region
 * @property {string} name
 * @property {boolean} hub
 * @property {boolean} writable
 * @property {boolean} up
 * @property {number} lagSeconds
 * @property {number} incomingWrites
 * @property {number} unconfirmedWrites
 * @property {number} behindSeconds
 */

/**
 * @typedef {object} Stats
 * @property {Region[]} regions
 * @property {"provisioned" | "serverless"} billing
 * @property {Clock} clock
 * @property {ContainerStats[]} containers
 * @property {Bill} estimatedBill
 */

/**
 * @typedef {object} Definition
 * @property {string} id
 * @property {{ paths: string[], kind: string, version: number }} partitionKey
 * @property {number} [defaultTtl]
 * @property {string} [ttlPropertyPath]
 * @property {object} [indexingPolicy]
 */

/**
 * @typedef {{ id: string, throughput?: number, autoscaleMaxThroughput?: number }} DeclaredDatabase
 * @typedef {{ kind: "database", body: DeclaredDatabase }
 *   | { kind: "container", database: string, body: Definition }
 *   | { kind: "script", database: string, container: string, script: string, body: Procedure }
 *   | { kind: "user" | "permission" }} Declaration
 */

/**
 * @typedef {object} LoggedRequest
 * @property {number} sequence
 * @property {string} operation
 * @property {string | null} database
 * @property {string | null} container
 * @property {number} status
 * @property {number} charge
 * @property {number} durationMs
 * @property {string | null} query
 * @property {boolean} scanned
 * @property {boolean} fault
 */

/**
 * @typedef {object} Item
 * @property {string} text As stored. `value` has lost the digits of any integer beyond 2^53.
 * @property {{ id: string, _self: string, _etag: string, _ts: number, ttl?: unknown }} value
 */

export {};
