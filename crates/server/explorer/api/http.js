// Sending a request, and making a readable error of a refusal.

/** @typedef {{ message: string, location?: { start: number, end: number } }} Fault */
/** @typedef {{ status: number, headers: Headers, text: string }} Reply */

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Fault[]} faults
   * @param {Headers} headers
   */
  constructor(status, faults, headers = new Headers()) {
    super(faults.map((fault) => fault.message).join("\n"));
    this.status = status;
    this.faults = faults;
    this.headers = headers;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export function hasStatus(error, status) {
  return error instanceof Refusal && error.status === status;
}

/**
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<Reply>}
 * @throws {Refusal} unless the reply is a success
 */
export async function send(url, request) {
  const unanswered = (/** @type {unknown} */ cause) => {
    const doubt = request.method === "GET" ? "" : " The request may have taken effect.";
    throw new Error(`The emulator did not answer.${doubt}`, { cause });
  };
  // Replies have etags, on which the browser's cache would act.
  const reply = await fetch(url, { ...request, cache: "no-store" }).catch(unanswered);
  const { status, headers } = reply;
  if (status < 400) return { status, headers, text: await reply.text().catch(unanswered) };
  const { message } = await reply.json().catch(() => ({ message: reply.statusText }));
  throw new Refusal(status, faultsIn(message), headers);
}

/**
 * The service wraps most causes in JSON, and that in text.
 * @param {string} message
 * @returns {Fault[]}
 */
function faultsIn(message) {
  const text = message.replace(/^Message: |\r\nActivityId: .*$/g, "");
  try {
    const { errors, Errors } = JSON.parse(text);
    return errors ?? Errors.map((/** @type {string} */ cause) => ({ message: cause }));
  } catch {
    return [{ message: text }];
  }
}
