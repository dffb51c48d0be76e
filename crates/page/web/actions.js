// What the user can change. Each resolves to whether it was done.

import { call, post } from "./api.js";
import { ask, choice, field, radios } from "./dialog.js";
import { button, counted, element, notify } from "./dom.js";

const ORIGINS = { voice: "marked by voice", user: "corrected by you", import: "marked by its import" };

/** @param {Memory} memory */
export function retitle(memory) {
  const [label, title] = field("Title", { value: memory.title ?? "", required: true, maxLength: 200 });
  return ask("Retitle", [label], "Save", () => call("Retitle", { memory_id: memory.id, title: title.value }));
}

/** @param {Memory} memory @param {Line} line */
export async function correct(memory, line) {
  const speakers = /** @type {[string, string][]} */ ([
    ["me", "Me"],
    ["others", "Others"],
    ["unknown", "Unknown"],
  ]);
  const [group, speaker] = radios("Speaker", speakers, line.speaker ?? "unknown");
  const [teaching, teach] = choice("If it is me, learn my voice from this line", { type: "checkbox" });
  let wasForgotten = false;
  const erase = async () => {
    wasForgotten = await forget({ memory_id: memory.id, line_start: line.n, line_end: line.n });
    if (wasForgotten) group.closest("dialog")?.close();
  };
  const content = [
    element("blockquote", "", line.text),
    element("p", "soft", `Line ${line.n}, ${line.mark_origin ? ORIGINS[line.mark_origin] : "not marked"}.`),
    group,
    teaching,
    element("div", "row", button("Forget this line", erase, "danger")),
  ];
  const save = () => {
    const request = { memory_id: memory.id, line: line.n, speaker: speaker() };
    return call("MarkLine", { ...request, teach: teach.checked && speaker() === "me" });
  };
  return (await ask("Who said this?", content, "Save", save)) || wasForgotten;
}

/** @param {Memory} memory */
export function share(memory) {
  const [naming, name] = field("What the receiver calls you", { required: true });
  const bounds = { type: "number", min: "1", max: String(memory.total) };
  const [from, first] = field("From line", { ...bounds, placeholder: "1" });
  const [to, last] = field("To line", { ...bounds, placeholder: bounds.max });
  const remark = element(
    "p",
    "soft",
    "The file is plain text, with no audio and no voiceprints. Send it as you like.",
  );
  return ask("Share", [naming, element("div", "row", from, to), remark], "Save the file", async () => {
    const lines = { line_start: first.valueAsNumber || null, line_end: last.valueAsNumber || null };
    const file = await post("Share", { memory_id: memory.id, name: name.value, ...lines });
    const href = URL.createObjectURL(await file.blob());
    element("a", { href, download: `earmark-${memory.id}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** @param {Replies["Forget"]} extent */
function inWords({ lines, notes, queued_seconds }) {
  const queued = queued_seconds > 0 && `${Math.ceil(queued_seconds)} s of speech not yet recognised`;
  return [counted(lines, "line"), notes > 0 && counted(notes, "note"), queued].filter(Boolean).join(" and ");
}

/** @param {{memory_id?: string, line_start?: number, line_end?: number, last_seconds?: number}} request */
export async function forget(request) {
  const asked = performance.now();
  const preview = await call("Forget", { ...request, dry_run: true });
  const warning = element(
    "p",
    "",
    `This removes ${inWords(preview)} from this computer. It cannot be undone.`,
  );
  const erase = async () => {
    // What the user saw must not slip out of the window while they think.
    const last_seconds =
      request.last_seconds && request.last_seconds + Math.ceil((performance.now() - asked) / 1000);
    notify(`Forgot ${inWords(await call("Forget", { ...request, last_seconds }))}.`);
  };
  return ask("Forget for good?", [warning], "Forget", erase, true);
}

export function pause() {
  const lengths = /** @type {[string, string][]} */ ([
    ["0", "Until I resume"],
    ["1800", "30 minutes"],
    ["7200", "2 hours"],
  ]);
  const [group, length] = radios("Length", lengths, "0");
  return ask("Pause listening", [group], "Pause", () => call("Pause", { seconds: Number(length()) || null }));
}
