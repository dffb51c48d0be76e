// One memory: its summary, all of its lines, and what the user can do with it.

import { forget } from "../actions/forget.js";
import { shareBar } from "../actions/share.js";
import { offerUndo } from "../actions/undo.js";
import { call, NotFoundError, transcriptPages } from "../api.js";
import { addressOf, badges, facts, laterTalks, titleOf } from "../cards.js";
import { openDialog } from "../dialog.js";
import { button, element, loadingNotice, sentence, setChildren } from "../dom.js";
import { textField } from "../fields.js";
import { focusPlace, restoreFocus } from "../focus.js";
import { currentStatus, keepUpToDate, refreshNow } from "../live.js";
import { play, stopPlaying } from "../player.js";
import { keyed, updateChildren } from "../redraw.js";
import { counted } from "../text.js";
import { Transcript } from "../transcript.js";
import { lastSearchMatches } from "./search.js";

/**
 * @param {AbortSignal} view
 * @param {Memory} memory
 */
function retitle(view, memory) {
  const prefix = memory.shared_by === null ? "" : `[Memory shared by ${memory.shared_by}] `;
  const oldTitle = titleOf(memory).replace(prefix, "");
  const title = textField("Title", { value: oldTitle, required: true, maxLength: 200 });
  const setTitle = (/** @type {string} */ text) => call("Retitle", { memory_id: memory.id, title: text });
  return openDialog(view, {
    title: "Retitle",
    risk: "none",
    content: [title.node],
    submitLabel: "Save",
    submit: async () => {
      await setTitle(title.input.value);
      offerUndo("Changed the title.", () => setTitle(oldTitle));
    },
  });
}

/**
 * @param {AbortSignal} view
 * @param {Memory} memory
 * @param {(() => void) | null} onShare It is null while lines are still loading.
 */
function header(view, memory, onShare) {
  const setMedia = (/** @type {boolean} */ media) => call("EditMemory", { memory_id: memory.id, media });
  const toggleMedia = async () => {
    await setMedia(!memory.media);
    offerUndo(memory.media ? "Marked as real talk." : "Marked as media.", () => setMedia(memory.media));
    await refreshNow();
  };
  const forgetAndLeave = async () => {
    if ((await forget(view, { memory_id: memory.id })) && !view.aborted) location.replace("#/days");
  };
  const [isFinished, isOwn] = [memory.status === "finished", memory.shared_by === null];
  const sharerNote = `Lines marked ${memory.shared_by} are theirs. Others is anyone else, and may be you.`;
  const shareButton = button("Share", () => onShare?.());
  shareButton.disabled = onShare === null;
  return keyed(
    "header",
    element(
      "div",
      "stack",
      element("div", "stack tight", badges(memory), element("h1", "", titleOf(memory)), facts(memory)),
      element("p", "", memory.summary),
      isOwn ? null : element("p", "soft", sharerNote),
      isFinished ? null : element("a", { href: "#/now" }, "Follow it live"),
      element(
        "div",
        "row",
        isFinished ? button("Retitle", () => retitle(view, memory)) : null,
        isOwn ? shareButton : null,
        button(memory.media ? "Mark as real talk" : "Mark as media", toggleMedia),
        button("Forget", forgetAndLeave, "danger"),
      ),
    ),
  );
}

/**
 * Says so where lines cannot be heard.
 * @param {Memory} memory
 * @param {number} audibleCount
 * @param {Status} status
 */
function audioNote(memory, audibleCount, status) {
  if (audibleCount >= memory.line_count) return null;
  let text = "This conversation has no audio";
  if (audibleCount > 0) text = "Only the lines with ▸ have audio";
  else if (status.keep_audio_days === 0 && memory.shared_by === null) {
    text += ". To hear later ones, set `keep_audio_days` in `config.toml`";
  }
  return element("p", "soft", ...sentence(text));
}

/** @param {Replies["FetchTranscript"]["moved"][number]} moved */
function movedNote({ first, memory_id }) {
  const link = element("a", { href: addressOf(memory_id, first) }, "a conversation of their own");
  return element("p", "soft", "Later lines were split off into ", link, ".");
}

/**
 * Plays `lines`, and lights each as it is heard. `bar` holds the button that stops it.
 * @param {import("../player.js").LineAddress[]} lines
 * @param {Transcript} transcript
 * @param {HTMLElement} bar
 * @param {AbortSignal} signal
 */
async function playLines(lines, transcript, bar, signal) {
  if (transcript.row(lines[0]?.n ?? 0)?.ariaCurrent) {
    stopPlaying();
    return;
  }
  const controls = element(
    "div",
    "card row spread",
    "Playing. Earmark is muted meanwhile.",
    button("Stop", stopPlaying),
  );
  let litRow = /** @type {Element | null} */ (null);
  /** @param {number} lineNumber */
  const light = (lineNumber) => {
    if (!controls.isConnected) setChildren(bar, controls);
    litRow?.removeAttribute("aria-current");
    litRow = transcript.row(lineNumber);
    litRow?.setAttribute("aria-current", "true");
    litRow?.scrollIntoView({ block: "nearest" });
  };
  try {
    await play(lines, signal, light);
  } finally {
    const hadFocus = controls.contains(document.activeElement);
    litRow?.removeAttribute("aria-current");
    controls.remove();
    if (hadFocus) /** @type {HTMLElement | null} */ (litRow?.querySelector(".play"))?.focus();
  }
}

/** @param {Element} row */
function goToRow(row) {
  row.scrollIntoView({ block: "center" });
  /** @type {HTMLElement | null} */ (row.querySelector(".who"))?.focus();
}

/** @type {View} */
export async function memoryView(root, [memoryId = "", targetLine], signal, place) {
  const [top, later, bottom, bar] = [
    element("div", "stack"),
    element("div", "stack"),
    element("div", "stack"),
    element("div", "bar"),
  ];
  /** @type {Set<number>} */
  let audible = new Set();
  /** @param {number} first */
  const onPlay = (first) => {
    const lines = [...audible].filter((n) => n >= first).map((n) => ({ memory_id: memoryId, n }));
    return playLines(lines, transcript, bar, signal);
  };
  /** @type {Transcript} */
  const transcript = new Transcript(signal, { onPlay });
  transcript.node.classList.add("card");
  let isSharing = false;
  const startSharing = () => {
    const shareButton = focusPlace();
    const end = () => {
      isSharing = false;
      setChildren(bar);
      restoreFocus(shareButton);
    };
    stopPlaying();
    // A second press must not throw away the lines that are ticked already.
    if (!isSharing) setChildren(bar, shareBar(signal, transcript, end));
    isSharing = true;
    transcript.node.focus({ preventScroll: true });
  };
  const matches = lastSearchMatches(memoryId);
  let isFirstLoad = true;
  let wantedLine = Number(targetLine);

  /** @param {AbortSignal} run */
  async function load(run) {
    /** @type {{lines: Line[], unclear: UnclearSpeech[], audible: Set<number>}} */
    const loaded = { lines: [], unclear: [], audible: new Set() };
    const [status, { excerpts }, laterReply] = await Promise.all([
      currentStatus(),
      call("ListStatements", { memory_id: memoryId }, run),
      call("ListLaterMemories", { memory_id: memoryId }, run),
    ]);
    const statements = excerpts.flatMap((excerpt) => excerpt.statements);
    updateChildren(later, [laterTalks(laterReply.later)]);
    for await (const page of transcriptPages(memoryId, run)) {
      const { memory } = page;
      for (const line of page.lines) {
        // What was matched says nothing about words that have been corrected since.
        const match = matches.get(line.n);
        loaded.lines.push(match?.text === line.text ? { ...line, matches: match.matches } : line);
      }
      loaded.unclear.push(...page.unclear);
      for (const number of page.lines_with_audio) loaded.audible.add(number);
      // The first load shows its first page and the wanted line early. A later one must not shrink the transcript.
      const isLastPage = page.next_line_start === null;
      const hasTarget = page.lines.some(({ n }) => n === wantedLine);
      if (top.isConnected && !hasTarget && !isLastPage) continue;
      updateChildren(top, [
        header(signal, memory, isLastPage ? startSharing : null),
        isLastPage ? audioNote(memory, loaded.audible.size, status) : null,
      ]);
      if (!top.isConnected) setChildren(root, top, later, transcript.node, bottom, bar);
      audible = loaded.audible;
      transcript.show({ memory, statements, ...loaded });
      const progress = loadingNotice(`Loading ${counted(memory.line_count, "line")}…`);
      updateChildren(bottom, isLastPage ? page.moved.map(movedNote) : [progress]);
      const target = hasTarget ? transcript.row(wantedLine) : null;
      target?.classList.add("target");
      // A user who comes back is put where they were, and not at the line that they first came for.
      if (target && place.focused === null) goToRow(target);
      if (hasTarget || isLastPage) wantedLine = 0;
    }
    isFirstLoad = false;
  }

  await keepUpToDate(signal, async (run) => {
    try {
      await load(run);
    } catch (error) {
      if (isFirstLoad || !(error instanceof NotFoundError)) throw error;
      const link = element("a", { href: "#/days" }, "Go to Days");
      updateChildren(root, [
        element("div", "stack", element("h1", "", "This memory has been forgotten"), link),
      ]);
    }
  });
}
