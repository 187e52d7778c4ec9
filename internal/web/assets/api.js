// Talks to the server. Every request carries the token from the page's address.

import { warn } from "./notices.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export const address = (path, query = {}) => `/api/${path}?${new URLSearchParams({ token, ...query })}`;

async function request(url, options, onWarning) {
  let response;
  try {
    response = await fetch(url, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("cairn ui is not answering. If it has stopped, start it again and open the address that it prints.");
  }
  for (const warning of response.headers.get("Cairn-Warning")?.split(", ") ?? []) {
    onWarning(decodeURIComponent(warning.replaceAll("+", " ")));
  }
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

const said = new Set();

// The page reads again at every change, so a reading's warning would come back each time.
function warnOnce(message) {
  if (!said.has(message)) warn(message);
  said.add(message);
}

export const get = (path, query, signal) => request(address(path, query), { signal }, warnOnce);

export const post = (path, input, { query, onWarning = warn } = {}) =>
  request(address(path, query), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(input) }, onWarning);

/** Tells the page that it has changed something itself, so that it need not wait to notice. */
export const announce = (what = "changed") => dispatchEvent(new Event(what));
