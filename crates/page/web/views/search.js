// Search. The query stays out of the address, so that the browser's history holds none.

import { call } from "../api.js";
import { addressOf, card } from "../cards.js";
import { counted, element, fill, sentence } from "../dom.js";
import { second } from "../time.js";
import { highlighted } from "../transcript.js";

const LIMIT = 20;
let query = "";
/** @type {Replies["SearchMemory"]["hits"]} */
let hits = [];

/** What the last search matched in a memory, by line. @param {string} id */
export function matchesIn(id) {
  return new Map(hits.find((hit) => hit.memory.id === id)?.lines.map((line) => [line.n, line.matches]));
}

/** @param {typeof hits[0]} hit */
function result({ memory, lines }) {
  const match = (/** @type {Line} */ line) => {
    const words = element("span", "", ...highlighted(line.text, line.matches));
    return element(
      "a",
      { className: "match", href: addressOf(memory, line.n) },
      element("time", "", second(line.started_at)),
      words,
    );
  };
  return card(memory, true, lines.map(match));
}

/** @type {View} */
export async function search(root, _, left) {
  const placeholder = "A topic, a name or a question";
  const input = element("input", {
    type: "search",
    value: query,
    ariaLabel: "Search",
    autocomplete: "off",
    placeholder,
  });
  const form = element(
    "form",
    { className: "row search", role: "search" },
    input,
    element("button", "primary", "Search"),
  );
  const [outcome, results] = [element("p", { className: "soft", role: "status" }), element("div", "stack")];

  const run = async () => {
    query = input.value.trim();
    const asked = query;
    try {
      const found = query
        ? (await call("SearchMemory", { query, scope: "all", limit: LIMIT }, left)).hits
        : [];
      if (asked !== query) return;
      hits = found;
      outcome.textContent =
        query &&
        (hits.length > 0 ? counted(hits.length, "result") : "No memory answers this. Try other words.");
      fill(results, ...hits.map(result));
    } catch (error) {
      outcome.textContent = sentence(error);
      fill(results);
    }
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  fill(root, element("h1", "", "Search"), element("div", "stack", form, outcome, results));
  input.focus();
  await run();
}
