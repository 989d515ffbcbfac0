// A folder as one zip file, not compressed, so that it is one import and can be undone as one.

const UTF8_NAMES = 0x800;
const VERSION = 20;
const FIRST_DAY = 33; // Always the same, so that the same files give the same zip.
const REMAINDERS = Uint32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

function checksum(bytes) {
  let sum = -1;
  for (let place = 0; place < bytes.length; place++) sum = REMAINDERS[(sum ^ bytes[place]) & 255] ^ (sum >>> 8);
  return ~sum;
}

const shorts = (...numbers) => Uint8Array.from(numbers.flatMap((number) => [number, number >>> 8]));
const longs = (...numbers) => shorts(...numbers.flatMap((number) => [number, number >>> 16]));

/** `members` are pairs of a path and a file. */
export async function zipOf(members) {
  const [body, index] = [[], []];
  let offset = 0;
  for (const [path, file] of members) {
    const [name, bytes] = [new TextEncoder().encode(path), new Uint8Array(await file.arrayBuffer())];
    const facts = [
      shorts(VERSION, UTF8_NAMES, 0, 0, FIRST_DAY), longs(checksum(bytes), bytes.length, bytes.length), shorts(name.length, 0),
    ];
    const entry = new Blob(["PK\x03\x04", ...facts, name, bytes]);
    body.push(entry);
    index.push("PK\x01\x02", shorts(VERSION), ...facts, shorts(0, 0, 0), longs(0, offset), name);
    offset += entry.size;
  }
  const directory = new Blob(index);
  const end = ["PK\x05\x06", shorts(0, 0, members.length, members.length), longs(directory.size, offset), shorts(0)];
  return new Blob([...body, directory, ...end]);
}
