// The live transcript, with the conversation that ended last.

import { call, NotFoundError, transcriptPages } from "../api.js";
import { card } from "../cards.js";
import { element, sentence, setChildren, setText } from "../dom.js";
import { currentStatus, keepUpToDate, onStatus, refreshNow } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { pendingRow } from "../rows.js";
import { hourAndMinuteOf } from "../time.js";
import { Transcript } from "../transcript.js";
import { watch } from "../watching.js";
import { controlPanel } from "./controls.js";
import { welcome } from "./welcome.js";

/** A transcript that is scrolled to within this distance of its end keeps showing the newest line. */
const FOLLOW_DISTANCE_PX = 40;
/** For this long, it is true to say that a conversation has just ended. */
const JUST_ENDED_MS = 10 * 60_000;
const TOO_MANY_WATCHERS =
  "Too many pages and terminals are following the live transcript. Close one to see it here.";

/** One conversation. It stays after its end for as long as the user is editing one of its lines. */
class Conversation {
  isOngoing = true;
  /** @type {Map<number, Line>} */
  #lines = new Map();
  #heading = element("h2", "");
  #pending = element("ol", "lines");
  #memory;
  #transcript;
  #scroller;

  /**
   * @param {Memory} memory
   * @param {AbortSignal} view
   * @param {() => void} onEditorClosed
   */
  constructor(memory, view, onEditorClosed) {
    this.#memory = memory;
    this.#transcript = new Transcript(view, { onEditorClosed });
    this.#transcript.node.ariaLive = "polite";
    this.#scroller = element("div", "live", this.#transcript.node, this.#pending);
    this.node = keyed(`live ${memory.id}`, element("section", "card stack", this.#heading, this.#scroller));
  }

  isShown = () => this.isOngoing || this.#transcript.isEditing();

  /**
   * @param {WatchedMemory} changes
   * @param {boolean} hasEveryLine
   */
  update({ memory, lines, forgotten_lines, pending }, hasEveryLine) {
    const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
    const isAtEnd = scrollTop + clientHeight >= scrollHeight - FOLLOW_DISTANCE_PX;
    const start = hourAndMinuteOf(memory.started_at);
    setText(
      this.#heading,
      memory.status === "ongoing" ? `Since ${start}` : `The conversation of ${start} has ended`,
    );
    if (hasEveryLine) this.#lines.clear();
    for (const lineNumber of forgotten_lines) this.#lines.delete(lineNumber);
    for (const line of lines) this.#lines.set(line.n, line);
    if (hasEveryLine || lines.length + forgotten_lines.length > 0) {
      this.#transcript.show({ memory, lines: [...this.#lines.values()] });
    }
    updateChildren(this.#pending, pending.map(pendingRow));
    if (isAtEnd && !this.#transcript.isEditing()) this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  /**
   * The Watch call says nothing more about a conversation that has ended, or has been forgotten.
   * @param {AbortSignal} signal
   */
  async loadStoredLines(signal) {
    const lines = [];
    try {
      for await (const page of transcriptPages(this.#memory.id, signal)) {
        this.#memory = page.memory;
        lines.push(...page.lines);
      }
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
    }
    if (!this.isOngoing) this.update({ memory: this.#memory, lines, forgotten_lines: [], pending: [] }, true);
  }
}

/** @param {AbortSignal} view */
function conversationList(view) {
  const node = element("div", "stack");
  /** @type {Map<string, Conversation>} */
  const conversations = new Map();
  let placeholder = /** @type {string | null} */ (null);
  const draw = () => {
    for (const [id, conversation] of conversations) {
      if (!conversation.isShown()) conversations.delete(id);
    }
    const nodes = [...conversations.values()].map((conversation) => conversation.node);
    updateChildren(node, nodes.length === 0 && placeholder ? [element("p", "empty", placeholder)] : nodes);
  };
  /** @param {import("../watching.js").WatchEvent} event */
  const update = (event) => {
    const watched = event.reply?.memories ?? [];
    for (const conversation of conversations.values()) conversation.isOngoing = false;
    for (const { memory } of watched.filter(({ memory }) => memory.status === "ongoing")) {
      const conversation = conversations.get(memory.id) ?? new Conversation(memory, view, draw);
      conversations.set(memory.id, Object.assign(conversation, { isOngoing: true }));
    }
    if (event.reply === null) {
      placeholder = event.isBusy ? TOO_MANY_WATCHERS : null;
    } else {
      const invitation = event.reply.capture === "recording" ? " What is said will appear here." : "";
      placeholder = `No conversation is going on.${invitation}`;
    }
    draw();
    for (const changes of watched) {
      conversations.get(changes.memory.id)?.update(changes, event.reply !== null && event.isFirst);
    }
  };
  /** @param {AbortSignal} run */
  const refreshEnded = async (run) => {
    for (const conversation of conversations.values()) {
      if (!conversation.isOngoing) await conversation.loadStoredLines(run);
    }
    draw();
  };
  return { node, update, refreshEnded };
}

/**
 * @param {string} memoryId
 * @param {AbortSignal} signal
 */
async function endedCard(memoryId, signal) {
  try {
    const { memory } = await call("FetchTranscript", { memory_id: memoryId }, signal);
    return keyed("ended", element("section", "stack", element("h2", "", "Just ended"), card(memory)));
  } catch (error) {
    if (error instanceof NotFoundError) return null;
    throw error;
  }
}

/** @type {View} */
export async function nowView(root, _path, signal) {
  const controls = controlPanel(signal);
  const problems = element("div", "stack");
  const conversations = conversationList(signal);
  const ended = element("div", "stack");
  const advice = element("div", "stack");
  let isWatching = false;
  let lastEnded = /** @type {{id: string, time: number} | null} */ (null);

  /** @param {Status | null} status */
  const showStatus = (status) => {
    // Without a Watch call, the polled status still says whether Earmark is listening.
    if (!isWatching || status === null) controls.update(status && { ...status, warnings: [] });
    updateChildren(
      problems,
      (status?.problems ?? []).map((problem) => element("p", "card problem", ...sentence(problem))),
    );
    updateChildren(advice, [status && welcome(status)]);
    if (lastEnded && Date.now() - lastEnded.time > JUST_ENDED_MS) {
      lastEnded = null;
      updateChildren(ended, []);
    }
  };
  showStatus(await currentStatus());
  onStatus(signal, showStatus);
  await keepUpToDate(signal, async (run) => {
    await conversations.refreshEnded(run);
    const node = lastEnded && (await endedCard(lastEnded.id, run));
    updateChildren(ended, [lastEnded && node]);
  });
  setChildren(root, controls.node, problems, conversations.node, ended, advice);
  watch((event) => {
    isWatching = event.reply !== null;
    if (event.reply) controls.update(event.reply);
    conversations.update(event);
    const finished = event.reply?.memories.findLast(({ memory }) => memory.status === "finished");
    if (finished) lastEnded = { id: finished.memory.id, time: Date.now() };
    if (finished || (event.reply && event.isFirst)) refreshNow();
  }, signal);
}
