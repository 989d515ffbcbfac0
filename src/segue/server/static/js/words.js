// Numbers of things, in words.

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** From pairs of a count and a noun. Those of which there are none are left out. */
export const listed = (counts) =>
  new Intl.ListFormat("en-GB").format(counts.filter(([count]) => count).map((pair) => counted(...pair)));
