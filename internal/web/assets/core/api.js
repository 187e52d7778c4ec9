// Talks to the server. Every request carries the token from the page's address.

import { showWarnings } from "../widgets/notices.js";
import { queryOf } from "./place.js";

/** @import {Params} from "./place.js" */

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The statuses that the page tells apart. stale means that an action's subject has changed since it was shown. */
export const statuses = { unreachable: 0, usage: 400, forbidden: 403, notFound: 404, refused: 409, stale: 412 };

export const notAnswering = "cairn ui is not answering. If it has stopped, start it again and open the address that it prints";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {number[]} wanted
 */
export const hasStatus = (error, ...wanted) => error instanceof ApiError && wanted.includes(error.status);

/**
 * @param {string} route
 * @param {Params} [query]
 */
export const address = (route, query = {}) => `/api/${route}?${queryOf({ token, ...query })}`;

/**
 * warnings, if given, receives the operation's warnings. Otherwise they are shown until the route answers without them.
 * @typedef {{query?: Params, signal?: AbortSignal, warnings?: string[]}} Options
 */

/**
 * @template T
 * @param {string} route
 * @param {RequestInit} init
 * @param {Options} options
 * @returns {Promise<T>}
 */
async function request(route, init, { query, signal, warnings }) {
  let response;
  let body;
  try {
    response = await fetch(address(route, query), { ...init, signal, headers: { "Cairn-Reader": "page", "Content-Type": "application/json" } });
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError(`${notAnswering}.`, statuses.unreachable);
  }
  signal?.throwIfAborted();
  const said = response.headers.get("Cairn-Warning")?.split(", ").map((warning) => new URLSearchParams(`text=${warning}`).get("text") ?? "") ?? [];
  if (warnings) warnings.push(...said);
  else showWarnings(route, said);
  if (!response.ok) throw new ApiError(body.error.message, response.status);
  return body;
}

/**
 * @template T
 * @param {string} route
 * @param {Params} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export const get = (route, query, signal) => request(route, {}, { query, signal });

/**
 * @template T
 * @param {string} route
 * @param {object} input
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export const post = (route, input, options = {}) => request(route, { method: "POST", body: JSON.stringify(input) }, options);
