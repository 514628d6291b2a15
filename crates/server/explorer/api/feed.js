// Following a container's change feed over all its key ranges.

/** @import { ContainerName } from "./types.js" */

import { childrenOf, membersOf } from "../lib/json.js";
import { hasStatus } from "./http.js";
import { chargeOf, pathOf, readResource, rest, ridPath } from "./rest.js";

/** @typedef {"now" | "beginning" | "versions"} FeedMode The last starts now, with all versions and deletes. */

export class ChangeFeed {
  charge = 0;
  #mode;
  /** By rid, since positions mean nothing to a later container of the same name. */
  #path;
  /** @type {Map<string, string | undefined>} The position in each key range. */
  #etags = new Map();

  /**
   * @param {ContainerName} container
   * @param {FeedMode} mode
   */
  static async open(container, mode) {
    const feed = new ChangeFeed(ridPath(await readResource(pathOf(container))), mode);
    await feed.#findRanges();
    return feed;
  }

  /**
   * @param {string[]} path
   * @param {FeedMode} mode
   */
  constructor(path, mode) {
    this.#path = path;
    this.#mode = mode;
  }

  /**
   * Reads one page of each range. Each is handed over at once, so a later failure loses none.
   * @param {(changes: string[]) => void} take
   * @param {AbortSignal} signal
   */
  async read(take, signal) {
    try {
      for (const [range, etag] of this.#etags) {
        const headers = {
          "a-im": this.#mode === "versions" ? "Full-Fidelity Feed" : "Incremental feed",
          "if-none-match": etag,
          "x-ms-documentdb-partitionkeyrangeid": range,
          "x-ms-max-item-count": "1000",
        };
        const reply = await rest("GET", [...this.#path, "docs"], { byRid: true, headers, signal });
        this.#etags.set(range, reply.headers.get("etag") ?? etag);
        this.charge += chargeOf(reply);
        take(reply.status === 304 ? [] : childrenOf(membersOf(reply.text).get("Documents") ?? "[]"));
      }
    } catch (error) {
      if (!hasStatus(error, 410)) throw error;
      await this.#findRanges();
    }
  }

  /** The halves of a range that has split go on from its position. */
  async #findRanges() {
    /** @type {{ PartitionKeyRanges: { id: string, parents: string[] }[] }} */
    const listed = JSON.parse((await rest("GET", [...this.#path, "pkranges"], { byRid: true })).text);
    const start = this.#mode === "beginning" ? undefined : "*";
    const inherited = (/** @type {string[]} */ ids) => ids.map((id) => this.#etags.get(id)).find(Boolean) ?? start;
    this.#etags = new Map(listed.PartitionKeyRanges.map(({ id, parents }) => [id, inherited([id, ...parents])]));
  }
}
