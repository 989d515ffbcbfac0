// Calls to the server. A failure throws an Error with the server's own line, and its `status`.

export const address = (path, query = {}) => `api/v1${path}?${new URLSearchParams(query)}`;

export async function call(method, path, { query, json, body, headers } = {}) {
  const request = json
    ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } }
    : { body, headers };
  const reply = await fetch(address(path, query), { method, ...request }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const content = await reply.json().catch(() => null);
  if (reply.ok) return content;
  throw Object.assign(new Error(content?.detail ?? reply.statusText), { status: reply.status });
}

export const get = (path, query) => call("GET", path, { query });

export function sendEvent(event) {
  // crypto.randomUUID is missing on plain HTTP from another machine.
  const id = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  return call("POST", "/events", { json: { id, ...event } });
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
