// The owner adds listeners, and hands each of them a link.

import { call, get } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { linkFor } from "./tokens.js";

const [dialog, nameBox] = [byId("listeners-dialog"), byId("listener-name")];
const isLocal = () => /^(localhost|127\.|\[::1\])/.test(location.hostname);

function handOver({ name, token }) {
  const link = make("input", { readonly: "", value: linkFor(token), "aria-label": `Sign-in link for ${name}` });
  const copy = async ({ target }) => {
    link.select();
    // Plain HTTP from another machine has only the older way to copy.
    await (navigator.clipboard?.writeText(link.value) ?? document.execCommand("copy"));
    fill(target, "Copied");
  };
  fill(byId("invitation"),
    make("p", {}, `Send this link to ${name} alone. It signs them in, and is shown only now.`),
    make("div", { class: "row" }, link, button("Copy", copy)),
    isLocal() && make("p", { class: "quiet" },
      `It works only on this machine. For another, Segue must be served to your network, and its address there put in place of ${location.hostname}.`));
  link.select();
}

async function invite(path, name) {
  try {
    handOver(await call("POST", path, { json: { name } }));
    nameBox.value = "";
  } catch (error) {
    fill(byId("invitation"), make("p", {}, `No link was made: ${error.message}.`));
  }
  await list();
}

async function list() {
  const [{ listeners }, me] = await Promise.all([get("/listeners"), get("/me")]);
  const renew = (name) => confirm(`A new link signs ${name} out everywhere, and ends their old one. Go on?`) && invite("/listeners/token", name);
  fill(byId("listener-list"), listeners.map(({ name, last }) =>
    make("li", { class: "row" },
      make("div", { class: "names" }, make("p", {}, name), make("p", { class: "quiet" },
        name === me.name ? "You" : last ? `Last listened on ${new Date(last).toLocaleDateString([], { dateStyle: "medium" })}` : "Has not listened yet")),
      name !== me.name && button("New link", () => renew(name), { class: "link", "aria-label": `New link for ${name}` }))));
}

export function setUpListeners() {
  byId("show-listeners").onclick = async () => {
    await list();
    dialog.showModal();
    nameBox.focus();
  };
  byId("listener-form").onsubmit = (event) => {
    event.preventDefault();
    invite("/listeners", nameBox.value.trim());
  };
  dialog.onclose = () => fill(byId("invitation"));
}
