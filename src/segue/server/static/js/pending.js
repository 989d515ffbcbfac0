// Files that are not yet added, kept in the browser so that a reload loses none of them.

const STORE = "files";
let database;

const resultOf = (request) =>
  new Promise((done, fail) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => fail(request.error);
  });

async function open() {
  const request = indexedDB.open("segue-uploads");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
  return resultOf(request);
}

/** Whether the change was stored. A browser may have no room, or allow no storage. */
async function write(change) {
  try {
    const transaction = (await (database ??= open())).transaction(STORE, "readwrite");
    change(transaction.objectStore(STORE));
    return await new Promise((done) => {
      transaction.oncomplete = () => done(true);
      transaction.onabort = () => done(false);
    });
  } catch {
    return false;
  }
}

export const keep = (uploads) => write((store) => uploads.forEach((upload) => store.put(upload)));
export const forget = ({ id }) => write((store) => store.delete(id));

/** A listener's own, oldest first. */
export async function kept(listener) {
  try {
    const all = await resultOf((await (database ??= open())).transaction(STORE).objectStore(STORE).getAll());
    return all.filter((upload) => upload.listener === listener);
  } catch {
    return [];
  }
}
