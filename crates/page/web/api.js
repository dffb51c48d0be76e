// The daemon's gRPC methods, called through the gateway in ../src/gateway.rs.

import { authorization, checkProof, isAddressTakenOver } from "./access.js";

export const NO_DAEMON =
  "Earmark does not answer. If it has stopped, start it with `earmark run`, and open this page again with `earmark ui`";
const ADDRESS_LOST = "Earmark is no longer at this address. Open the page again with `earmark ui`";
const READ_TIMEOUT_MS = 15_000;
/** A change may have to wait for the last words to be recognised, or for a large database to be scrubbed. */
const CHANGE_TIMEOUT_MS = 120_000;
/** A language model on this computer may take minutes. */
const ANSWER_TIMEOUT_MS = 600_000;
const READING_METHODS = /^(Get|List|Search|Fetch|Query|Check|Play|Share)/;
/** The daemon sends something at least every 2 s. */
const HEARTBEAT_TIMEOUT_MS = 6000;

/** The daemon does not accept this browser: it was never let in, or has been locked out. */
export class UnauthorizedError extends Error {}
/** The daemon has understood the request, and cannot do it. */
export class RefusedError extends Error {}
export class NotFoundError extends RefusedError {}
/** The daemon already has as many calls of this kind as it takes. */
export class BusyError extends Error {}

/** @type {Record<number, typeof UnauthorizedError>} */
const ERRORS_BY_STATUS = { 400: RefusedError, 401: UnauthorizedError, 404: NotFoundError, 429: BusyError };

/**
 * Calls a method without a time limit, and returns the HTTP response.
 * @param {string} method
 * @param {object} request Audio is sent as plain bytes, and anything else as JSON.
 * @param {AbortSignal} signal
 */
async function send(method, request, signal) {
  const body = request instanceof ArrayBuffer ? request : JSON.stringify(request);
  if (isAddressTakenOver()) throw new UnauthorizedError(ADDRESS_LOST);
  const options = { method: "POST", headers: authorization(), body, signal };
  const reply = await fetch(`/api/${method}`, options).catch((error) => {
    throw signal.aborted ? error : new Error(NO_DAEMON);
  });
  checkProof(reply);
  if (isAddressTakenOver()) throw new UnauthorizedError(ADDRESS_LOST);
  if (!reply.ok) throw new (ERRORS_BY_STATUS[reply.status] ?? Error)(await reply.text());
  return reply;
}

/** @param {string} method */
function timeLimitOf(method) {
  if (READING_METHODS.test(method)) return { milliseconds: READ_TIMEOUT_MS, message: NO_DAEMON };
  if (method === "Ask")
    return { milliseconds: ANSWER_TIMEOUT_MS, message: "the reader has not answered in time" };
  return {
    milliseconds: CHANGE_TIMEOUT_MS,
    message: "Earmark has not answered yet. The change may still go through",
  };
}

/**
 * Calls a method, and returns the body of its reply.
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
export async function post(method, request, signal) {
  const { milliseconds, message } = timeLimitOf(method);
  const timeout = AbortSignal.timeout(milliseconds);
  try {
    const reply = await send(method, request, AbortSignal.any(signal ? [signal, timeout] : [timeout]));
    return await reply.blob();
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Error(message);
  }
}

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} [request]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Method]>}
 */
export async function call(method, request = {}, signal = undefined) {
  const text = await (await post(method, request, signal)).text();
  signal?.throwIfAborted();
  return JSON.parse(text);
}

/**
 * Returns every page of a listing.
 * @template {"ListMemory" | "ListCommitments" | "QueryMemory"} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @param {(page: Replies[Method]) => void} [onPage]
 * @returns {Promise<Replies[Method][]>}
 */
export async function allPages(method, request, signal, onPage) {
  /** @type {Replies[Method][]} */
  const pages = [];
  let cursor = /** @type {string | null} */ ("");
  while (cursor !== null) {
    /** @type {Replies[Method]} */
    const page = await call(method, { ...request, cursor }, signal);
    pages.push(page);
    onPage?.(page);
    cursor = page.next_cursor;
  }
  return pages;
}

/**
 * Yields each page of a transcript. A line that the daemon sends in parts is yielded once, whole.
 * @param {string} memoryId
 * @param {AbortSignal} signal
 */
export async function* transcriptPages(memoryId, signal) {
  let position = {};
  let startOfLongLine = "";
  while (true) {
    const page = await call("FetchTranscript", { memory_id: memoryId, ...position }, signal);
    const { lines, next_line_start, next_line_offset } = page;
    if (lines[0]) lines[0].text = startOfLongLine + lines[0].text;
    startOfLongLine = next_line_offset ? (lines.pop()?.text ?? "") : "";
    yield page;
    if (next_line_start === null) return;
    position = { line_start: next_line_start, line_offset: next_line_offset };
  }
}

/**
 * @param {ArrayBuffer} audio
 * @param {string} name It is empty for the user's own voice.
 * @returns {Promise<Replies["Enroll"]>}
 */
export async function enroll(audio, name) {
  return JSON.parse(await (await post(`Enroll?${new URLSearchParams({ name })}`, audio)).text());
}

/**
 * Yields the replies of a call that stays open, which come as one line of JSON each. It fails when they stop coming.
 * @template {keyof StreamedReplies} Method
 * @param {Method} method
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<StreamedReplies[Method]>}
 */
export async function* stream(method, signal) {
  const thisCall = new AbortController();
  let timer = setTimeout(() => thisCall.abort(), HEARTBEAT_TIMEOUT_MS);
  try {
    const { body } = await send(method, {}, AbortSignal.any([signal, thisCall.signal]));
    if (body === null) return;
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinishedLine = "";
    while (true) {
      const chunk = await reader.read();
      if (chunk.done) return;
      clearTimeout(timer);
      timer = setTimeout(() => thisCall.abort(), HEARTBEAT_TIMEOUT_MS);
      const lines = (unfinishedLine + chunk.value).split("\n");
      unfinishedLine = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  } catch (error) {
    throw thisCall.signal.aborted ? new Error(NO_DAEMON) : error;
  } finally {
    thisCall.abort();
  }
}
