// Shows the view that the address names.

import { signIn, Unwelcome } from "./api.js";
import { element, fill, sentence } from "./dom.js";
import { followState } from "./live.js";
import { days, shared } from "./views/days.js";
import { memory } from "./views/memory.js";
import { now } from "./views/now.js";
import { search } from "./views/search.js";
import { voice } from "./views/voice.js";

/** Each view, and the tab that it is under. @type {Map<string, [View, string]>} */
const VIEWS = new Map([
  ["now", [now, "now"]],
  ["days", [days, "days"]],
  ["shared", [shared, "days"]],
  ["memory", [memory, "days"]],
  ["search", [search, "search"]],
  ["voice", [voice, "voice"]],
]);

const main = document.querySelector("main") ?? document.body;
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const left = leaving.signal;
  const root = element("div", "stack wide");
  try {
    await signIn();
    if (left.aborted) return;
    const [, name = "", ...path] = location.hash.split("/");
    const [view, tab] = VIEWS.get(name) ?? [now, "now"];
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === `#/${tab}` ? "page" : null;
    }
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    fill(main, root);
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
    await view(root, path.map(decodeURIComponent), left);
  } catch (error) {
    if (left.aborted) return;
    const title = error instanceof Unwelcome ? "This page is locked" : "That did not work";
    fill(
      main,
      element("div", "stack", element("h1", "", title), element("p", { role: "alert" }, sentence(error))),
    );
  }
}

addEventListener("hashchange", show);
await signIn();
followState();
show();
