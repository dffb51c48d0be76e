// Whether it is listening, and the live transcript.

import { correct, forget, pause } from "../actions.js";
import { call, watch } from "../api.js";
import { card } from "../cards.js";
import { button, element, fill, levelMeter, notify, sentence, setText } from "../dom.js";
import { showState, sleep, statuses } from "../live.js";
import { minute } from "../time.js";
import { focusRow, pendingRow, row, rowAt, transcript } from "../transcript.js";
import { welcome } from "./welcome.js";

const RETRY_MS = 1000;
/** A shorter wait is only the time that a line takes. */
const NOTABLE_LAG_SECONDS = 5;

/** Redraws only on a change, so that focus and selection stay. @param {Element} parent @param {(Node | null)[]} children */
function refresh(parent, ...children) {
  if (parent.textContent !== children.map((child) => child?.textContent ?? "").join(""))
    fill(parent, ...children);
}

function controls() {
  const [heading, detail, warnings] = [
    element("h1", "", "Connecting"),
    element("p", "soft"),
    element("p", "problem"),
  ];
  const [meter, setLevel] = levelMeter();
  let isPaused = false;
  const toggle = button("Pause", () => (isPaused ? call("Resume") : pause()));
  const end = button("End conversation", async () => {
    const { finished, still_recognising } = await call("End");
    if (finished.length === 0)
      notify(
        still_recognising ? "Ended. Its last words are still being recognised." : "Nothing was ongoing.",
      );
  });
  const undo = button("Forget last 10 min", () => forget({ last_seconds: 600 }), "danger");
  const top = element(
    "div",
    "row spread",
    element("div", "", heading, detail),
    element("div", "row", toggle, end, undo),
  );

  /** @param {WatchReply | null} reply Null when the daemon is out of reach. */
  const show = (reply) => {
    isPaused = reply?.capture === "paused";
    const lag =
      reply && reply.behind_seconds >= NOTABLE_LAG_SECONDS
        ? ` Lines are ${reply.behind_seconds} s behind.`
        : "";
    setText(heading, showState(reply?.capture ?? "gone"));
    setText(
      detail,
      sentence(reply?.capture_detail ?? "the daemon does not answer; start it, and run `earmark ui` again") +
        lag,
    );
    setText(
      warnings,
      reply?.warnings.filter((warning) => !warning.includes(reply.capture_detail)).join(" ") ?? "",
    );
    setText(toggle, isPaused ? "Resume" : "Pause");
    toggle.classList.toggle("primary", isPaused);
    setLevel(reply?.input_level_db ?? null);
  };
  return { node: element("section", "card stack", top, meter, warnings), show };
}

/** @param {Memory} memory */
function conversation(memory) {
  const [lines, pending] = [
    element("ol", { className: "lines", ariaLive: "polite" }),
    element("ol", "lines"),
  ];
  const box = transcript((line) => correct(memory, line));
  box.className = "live";
  box.append(lines, pending);
  const node = element("section", "card stack", element("h2", "", `Since ${minute(memory.started_at)}`), box);

  /** @param {WatchReply["memories"][0]} news */
  const show = (news) => {
    const follows = box.scrollTop + box.clientHeight >= box.scrollHeight - 40;
    const isFirst = lines.childElementCount === 0;
    for (const number of news.forgotten_lines) rowAt(lines, number)?.remove();
    for (const line of news.lines) {
      const [old, fresh] = [isFirst ? null : rowAt(lines, line.n), row(memory, line)];
      const hadFocus = old?.contains(document.activeElement);
      if (old) old.replaceWith(fresh);
      else lines.append(fresh);
      if (hadFocus) focusRow(fresh);
    }
    refresh(pending, ...news.pending.map(pendingRow));
    if (follows) box.scrollTop = box.scrollHeight;
  };
  return { node, show };
}

/** Until the stream ends. @param {HTMLElement} area @param {(reply: WatchReply) => void} report @param {AbortSignal} stop */
async function follow(area, report, stop) {
  /** @type {Map<string, ReturnType<typeof conversation>>} */
  const open = new Map();
  const [ongoing, after] = [element("div", "stack"), element("div", "stack")];
  const quiet = element("p", "empty", "No conversation is going on. What is said will appear here.");
  let ended = /** @type {Node | null} */ (null);
  fill(area, ongoing, after);
  for await (const reply of watch(stop)) {
    report(reply);
    for (const [id, { node }] of open) {
      if (reply.memories.some(({ memory }) => memory.id === id && memory.status === "ongoing")) continue;
      node.remove();
      open.delete(id);
    }
    for (const news of reply.memories) {
      const { memory } = news;
      ended = memory.status === "finished" ? card(memory, false) : null;
      if (ended) continue;
      const shown = open.get(memory.id) ?? conversation(memory);
      if (!open.has(memory.id)) ongoing.append(shown.node);
      open.set(memory.id, shown);
      shown.show(news);
    }
    refresh(after, open.size > 0 ? null : (ended ?? quiet));
  }
}

/** @type {View} */
export async function now(root, _, left) {
  const [advice, area, state] = [element("div", "stack"), element("div", "stack"), controls()];
  const advise = (/** @type {Status} */ status) =>
    refresh(
      advice,
      ...status.problems.map((problem) => element("p", "card problem", sentence(problem))),
      welcome(status),
    );
  advise(await call("GetStatus", {}, left));
  statuses.addEventListener("status", (event) => advise(/** @type {CustomEvent} */ (event).detail), {
    signal: left,
  });
  fill(root, state.node, advice, area);

  // Pending words cost battery, so a hidden tab does not watch.
  for (; !left.aborted; await sleep(RETRY_MS)) {
    if (document.hidden) continue;
    const hidden = new AbortController();
    const stop = AbortSignal.any([left, hidden.signal]);
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: stop });
    await follow(area, state.show, stop).catch(() => null);
    if (!stop.aborted) state.show(null);
    hidden.abort();
  }
}
