// Search, and Ask. The query is never put in the address, so that it stays out of the browser's history.

import { call } from "../api.js";
import { card, laterTalks } from "../cards.js";
import { button, element, loadingNotice, sentence, setChildren } from "../dom.js";
import { dateField } from "../fields.js";
import { keepUpToDate, refreshNow } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { lineLink } from "../rows.js";
import { statementWithHistory } from "../statements.js";
import { counted } from "../text.js";
import { ask, describeAnswer } from "./answer.js";

/** This is the most that the daemon returns at once. */
const PAGE_SIZE = 20;
/** The daemon ranks no more than this many. */
const MAX_RESULTS = 500;
const MAX_WEAK_RESULTS = 5;

/** @type {Search} A new visit to Search begins with this. Each entry of the history keeps its own. */
let lastSearch = {
  query: "",
  time_from: "",
  time_to: "",
  opened: new Set(),
  isQuestion: false,
  answer: null,
};
/** @type {SearchHit[]} */
let lastHits = [];

/**
 * The lines in which the last search matched in a memory, by their numbers.
 * @param {string} memoryId
 */
export function lastSearchMatches(memoryId) {
  const hit = lastHits.find(({ memory }) => memory.id === memoryId);
  return new Map([...(hit?.lines ?? []), ...(hit?.more_lines ?? [])].map((line) => [line.n, line]));
}

/**
 * @param {SearchHit} hit
 * @param {Set<string>} opened
 */
function resultCard({ memory, lines, more_lines, later, statements }, opened) {
  const row = (/** @type {Line} */ line) => lineLink(memory, line);
  const summary = element("summary", "soft", `${more_lines.length} more`);
  const more = element("details", { open: opened.has(memory.id) }, summary, ...more_lines.map(row));
  more.addEventListener("toggle", () => (more.open ? opened.add(memory.id) : opened.delete(memory.id)));
  return card(memory, {
    rows: [
      ...statements.map(statementWithHistory),
      ...lines.map(row),
      more_lines.length > 0 ? more : null,
      laterTalks(later),
    ],
  });
}

/**
 * @param {Search} search
 * @param {number} leastHits
 * @param {AbortSignal} signal
 */
async function loadResults({ query, time_from, time_to }, leastHits, signal) {
  const request = { query, time_from, time_to, scope: "all", limit: PAGE_SIZE };
  const results = await call("SearchMemory", { ...request, offset: 0 }, signal);
  for (let offset = PAGE_SIZE; offset < Math.min(leastHits, results.total); offset += PAGE_SIZE) {
    results.hits.push(...(await call("SearchMemory", { ...request, offset }, signal)).hits);
  }
  return results;
}

/**
 * @param {Replies["SearchMemory"]} results
 * @param {Set<string>} opened
 */
function describe({ hits, weak_hits, notes, total }, opened) {
  const count = total >= MAX_RESULTS ? `The best ${MAX_RESULTS} results` : counted(total, "result");
  const weak = weak_hits.slice(0, MAX_WEAK_RESULTS);
  const weakHeading = element(
    "div",
    "",
    element("h2", "", "Weak matches"),
    element("p", "soft", "These are only the closest, and may have nothing to do with it."),
  );
  return [
    element(
      "p",
      { className: "soft", role: "status" },
      total > 0 ? count : "No memory answers this for sure.",
    ),
    ...notes.map((note) => element("p", "", note)),
    ...hits.map((hit) => resultCard(hit, opened)),
    weak.length > 0 ? weakHeading : null,
    ...weak.map((hit) => keyed(`weak ${hit.memory.id}`, element("div", "weak", resultCard(hit, opened)))),
  ];
}

/**
 * @param {Search} search
 * @param {(search: Search) => void} onSubmit
 */
function searchForm(search, onSubmit) {
  const query = element("input", {
    type: "search",
    value: search.query,
    ariaLabel: "Search",
    autocomplete: "off",
    placeholder: "A topic, a name or a question",
  });
  const [from, to] = [dateField("From", search.time_from), dateField("To", search.time_to)];
  const askButton = element("button", { title: "Answer this from all of your own conversations" }, "Ask");
  const node = element(
    "form",
    { className: "stack", role: "search" },
    element("div", "row search", query, element("button", "primary", "Search"), askButton),
    element("div", "row", from.node, to.node),
  );
  node.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit({
      query: query.value.trim(),
      time_from: from.input.value,
      time_to: to.input.value,
      opened: new Set(),
      isQuestion: event.submitter === askButton,
      answer: null,
    });
  });
  return { node, query };
}

/** @type {View} */
export async function searchView(root, _path, signal, place) {
  let search = place.search ?? lastSearch;
  /** @type {{answer: Promise<Answer>, stop: AbortController} | null} A refresh must not start a reader's work anew. */
  let asking = null;
  const list = element("div", "stack");
  const showMore = async () => {
    const shownBefore = list.querySelectorAll("article").length;
    place.shownCount = Math.max(place.shownCount, PAGE_SIZE) + PAGE_SIZE;
    await refreshNow();
    list.querySelectorAll("article")[shownBefore]?.querySelector("a")?.focus();
  };
  const moreButton = Object.assign(button("Show more", showMore), { hidden: true });
  const showSearching = () => {
    updateChildren(list, [
      search.query === "" ? null : loadingNotice(search.isQuestion ? "Asking…" : "Searching…"),
    ]);
    moreButton.hidden = true;
  };
  const form = searchForm(search, (newSearch) => {
    search = newSearch;
    asking?.stop.abort();
    asking = null;
    place.shownCount = 0;
    showSearching();
    refreshNow();
  });
  setChildren(
    root,
    element("h1", "", "Search"),
    element("div", "stack", form.node, list, element("div", "row", moreButton)),
  );
  if (place.focused === null) form.query.focus();
  showSearching();

  /** @param {AbortSignal} run */
  const showAnswer = async (run) => {
    const asked = search;
    if (!asked.answer?.reply.has_reader) {
      const stop = new AbortController();
      asking ??= { answer: ask(asked.query, AbortSignal.any([signal, stop.signal])), stop };
      asked.answer = await asking.answer;
      // Without a reader, asking again at each change costs no more than a search.
      if (asked === search && !asked.answer.reply.has_reader) asking = null;
    }
    const parts = await describeAnswer(asked.answer, run);
    const hasDates = asked.time_from !== "" || asked.time_to !== "";
    run.throwIfAborted();
    updateChildren(list, [
      hasDates ? element("p", "soft", "Ask does not use the dates above.") : null,
      ...parts,
    ]);
  };
  /** @param {AbortSignal} run */
  const showResults = async (run) => {
    const results = await loadResults(search, place.shownCount, run);
    lastHits = [...results.hits, ...results.weak_hits];
    updateChildren(list, describe(results, search.opened));
    moreButton.hidden = Math.max(place.shownCount, PAGE_SIZE) >= results.total;
  };
  await keepUpToDate(signal, async (run) => {
    place.search = search;
    lastSearch = search;
    if (search.query === "") return;
    try {
      await (search.isQuestion ? showAnswer(run) : showResults(run));
    } catch (error) {
      if (run.aborted) return;
      updateChildren(list, [element("p", { className: "problem", role: "alert" }, ...sentence(error))]);
    }
  });
}
