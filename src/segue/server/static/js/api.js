// Calls to the server. A failure throws an Error with the server's own line, and its `status`.

export const address = (path, query = {}) => `api/v1${path}?${new URLSearchParams(query)}`;

/** It tells when the cookie is `lost`: ended, or replaced by another listener's. */
export const account = Object.assign(new EventTarget(), { listener: null });

export async function call(method, path, { query, json, body, headers, signal } = {}) {
  const sent = {
    ...headers,
    ...(json && { "Content-Type": "application/json" }),
    ...(account.listener && !headers?.Authorization && { "Segue-Listener": encodeURIComponent(account.listener) }),
  };
  const request = { method, headers: sent, body: json ? JSON.stringify(json) : body, signal };
  const reply = await fetch(address(path, query), request).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (sent["Segue-Listener"] && [401, 412].includes(reply.status)) account.dispatchEvent(new Event("lost"));
  const content = await reply.json().catch(() => null);
  if (reply.ok) return content;
  throw Object.assign(new Error(content?.detail ?? reply.statusText), { status: reply.status });
}

export const get = (path, query) => call("GET", path, { query });

// crypto.randomUUID is missing on plain HTTP from another machine.
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export const sendEvent = (event) => call("POST", "/events", { json: { id: randomId(), ...event } });

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
