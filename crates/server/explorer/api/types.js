// The shapes of the emulator's replies, as far as the explorer reads them.

/**
 * @typedef {{ now: number, frozen: boolean }} Clock
 * @typedef {{ throttle: boolean, purgeDelaySeconds: number }} Settings
 * @typedef {{ manual: number, autoscale: number, serverless: number }} Bill
 * @typedef {{ mode: keyof Bill, ruPerSecond: number }} Throughput
 * @typedef {{ database: string, id: string }} ContainerName
 */

/**
 * @typedef {object} Script
 * @property {"storedProcedure" | "trigger" | "udf"} kind
 * @property {string} id
 * @property {string} body
 * @property {string} [triggerType]
 * @property {string} [triggerOperation]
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
 * @property {number} throttled Requests over the budget.
 * @property {number} refused Those of them that got 429.
 * @property {{ operations: { creates: number, updates: number, deletes: number } }} traffic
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
 *   | { kind: "script", database: string, container: string, script: Script["kind"], body: Omit<Script, "kind"> }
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

/**
 * @typedef {object} FaultRule
 * @property {number} id
 * @property {number} hits
 * @property {string[]} operations
 * @property {string | null} database
 * @property {string | null} container
 * @property {string | null} region
 * @property {number | null} count
 * @property {number | null} rate
 * @property {number | null} status
 * @property {number | null} substatus
 * @property {number | null} delayMs
 * @property {string | null} drop
 */

/**
 * @typedef {object} Explanation
 * @property {number | null} charge
 * @property {string | null} refusal
 * @property {number} itemsLoaded
 * @property {number} itemsReturned
 * @property {boolean} scanned
 * @property {string[]} indexesUsed
 * @property {string[]} potentialIndexes
 * @property {string[]} advice
 * @property {object | null} suggestedPolicy
 * @property {number} suggestedCharge
 * @property {number} suggestedItemsLoaded
 */

/**
 * @typedef {{ title: string, lines: { name: string, points: [second: number, value: number][] }[] }} Plot
 * @typedef {{ name: string, facts: string[][], rows: string[][], notes: string[], charts: Plot[] }} Outlook
 * @typedef {object} Forecast
 * @property {string} title
 * @property {number} periodSeconds
 * @property {string} recommendation
 * @property {string} caveat
 * @property {string[]} headings
 * @property {Outlook[]} containers
 */

export {};
