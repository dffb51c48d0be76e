// Sharing: the user picks lines on the transcript, and sees the file before it is saved.

import { post } from "../api.js";
import { openDialog } from "../dialog.js";
import { button, element, setText } from "../dom.js";
import { textField } from "../fields.js";
import { counted } from "../text.js";
import { dayInWords, hourAndMinuteOf } from "../time.js";

/** The browser has long since read a downloaded file by this time, so its memory can be freed. */
const DOWNLOAD_TIMEOUT_MS = 60_000;
/** The preview needs a name before the user has typed one. */
const STAND_IN_NAME = "your name";

/**
 * Joins picked lines that follow one another, also across the numbers of forgotten lines.
 * @param {Line[]} lines
 * @param {Set<number>} picked
 */
function rangesOf(lines, picked) {
  /** @type {LineRange[]} */
  const ranges = [];
  let wasPicked = false;
  for (const { n } of lines) {
    const last = ranges.at(-1);
    if (picked.has(n) && wasPicked && last) last.last = n;
    else if (picked.has(n)) ranges.push({ first: n, last: n });
    wasPicked = picked.has(n);
  }
  return ranges;
}

/** @param {string} json */
function preview(json) {
  /** @type {ShareFile} */
  const file = JSON.parse(json);
  const facts = [
    `${dayInWords(file.started_at)}, ${hourAndMinuteOf(file.started_at)}`,
    ...(file.participants ?? []),
  ];
  const rows = file.lines.map(({ speaker, person, text }) => {
    const label = speaker === "me" ? "You" : (person ?? (speaker ? "Others" : "Unknown"));
    return element("p", "", element("strong", "", `${label} `), text);
  });
  return element(
    "div",
    { className: "preview stack tight", tabIndex: 0, role: "region", ariaLabel: "What the file holds" },
    element("h3", "", file.title ?? ""),
    element("p", "soft", facts.join(" · ")),
    element("p", "soft", file.summary ?? ""),
    element("div", "", ...rows),
    element("details", "soft", element("summary", "", "The file as text"), json),
  );
}

/**
 * @param {AbortSignal} view
 * @param {Memory} memory
 * @param {LineRange[]} line_ranges It is empty for the whole memory.
 */
async function previewAndSave(view, memory, line_ranges) {
  const fileFor = (/** @type {string} */ name) => post("Share", { memory_id: memory.id, name, line_ranges });
  const name = textField("What the receiver calls you", { required: true });
  const save = async () => {
    const href = URL.createObjectURL(await fileFor(name.input.value));
    element("a", { href, download: `earmark-${memory.id}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIMEOUT_MS);
  };
  return openDialog(view, {
    title: "Share",
    risk: "none",
    content: [
      name.node,
      preview(await (await fileFor(STAND_IN_NAME)).text()),
      element("p", "soft", "The file is plain text, with no audio and no voiceprints. Send it as you like."),
      element(
        "p",
        "soft",
        "If you have sent them other lines of this conversation, tick those too. This file replaces that one.",
      ),
    ],
    submitLabel: "Save the file",
    submit: save,
  });
}

/**
 * The bar that is shown while lines are picked. The transcript must have all of its lines.
 * @param {AbortSignal} view
 * @param {import("../transcript.js").Transcript} transcript
 * @param {() => void} onEnd
 */
export function shareBar(view, transcript, onEnd) {
  const count = element("span", { role: "status" });
  const picked = transcript.startPicking(() => {
    setText(count, picked.size === 0 ? "Tick the lines to share." : `${counted(picked.size, "line")} picked`);
  });
  const end = () => {
    transcript.stopPicking();
    onEnd();
  };
  const next = async () => {
    const [memory, lines] = [transcript.memory(), transcript.lines()];
    const ranges = rangesOf(lines, picked);
    if (memory === null || ranges.length === 0) throw new Error("tick at least one line first");
    // Only a whole memory is shared with its own title and summary. An ongoing one may have grown unseen.
    const isWhole = memory.status === "finished" && lines.every(({ n }) => picked.has(n));
    if (await previewAndSave(view, memory, isWhole ? [] : ranges)) end();
  };
  transcript.pickAll(false);
  const buttons = [
    button("All", () => transcript.pickAll(true)),
    button("None", () => transcript.pickAll(false)),
    button("Cancel", end),
    button("Preview", next, "primary"),
  ];
  return element("div", "card row spread", count, element("div", "row", ...buttons));
}
