// Sign-in links, and the tokens in them.

import { call } from "./api.js";

export const linkFor = (token) => `${location.origin}${location.pathname}#token=${token}`;

/** The token in a whole link, or in what was copied around one. */
export const tokenIn = (text) => text.match(/token=(\w+)/)?.[1] ?? text.trim();

export function tradeForCookie(token) {
  // Anything else is no token, and some of it cannot be put in a header.
  const sent = /^[!-~]+$/.test(token) ? token : "invalid";
  return call("POST", "/session", { headers: { Authorization: `Bearer ${sent}` } });
}

/** A link from before a restart has ended, but this browser's cookie may still be good. */
export const followLink = (token) =>
  tradeForCookie(token).catch((error) => {
    if (error.status !== 401) throw error;
  });
