// One memory: its summary, all of its lines, and what can be done with it.

import { correct, forget, retitle, share } from "../actions.js";
import { call } from "../api.js";
import { facts, sharedBadge, titleOf } from "../cards.js";
import { button, element, fill } from "../dom.js";
import { focusRow, row, rowAt, transcript } from "../transcript.js";
import { matchesIn } from "./search.js";

/** Each page, with a line that came in parts joined again. @param {string} memory_id @param {AbortSignal} left */
async function* pages(memory_id, left) {
  let [place, begun] = [{}, ""];
  for (;;) {
    const { memory, lines, next_line_start, next_line_offset } = await call(
      "FetchTranscript",
      { memory_id, ...place },
      left,
    );
    if (lines[0]) lines[0].text = begun + lines[0].text;
    begun = next_line_offset ? (lines.pop()?.text ?? "") : "";
    yield { memory, lines };
    if (next_line_start === null) return;
    place = { line_start: next_line_start, line_offset: next_line_offset };
  }
}

/** @param {Memory} memory @param {() => Promise<void>} reload */
function header(memory, reload) {
  const isOwn = memory.shared_by === null;
  const erase = async () => (await forget({ memory_id: memory.id })) && location.replace("#/days");
  const actions = [
    memory.status === "finished" && button("Retitle", async () => (await retitle(memory)) && reload()),
    isOwn && button("Share", () => share(memory)),
    button("Forget", erase, "danger"),
  ];
  return [
    element(
      "div",
      "stack tight",
      sharedBadge(memory),
      element("h1", "", titleOf(memory)),
      facts(memory, true),
    ),
    element("p", "", memory.summary),
    !isOwn &&
      element(
        "p",
        "soft",
        `Lines marked ${memory.shared_by} are theirs. Others is anyone else, and may be you.`,
      ),
    memory.status === "ongoing" && element("a", { href: "#/now" }, "Follow it live"),
    element("div", "row", ...actions),
  ];
}

/** @type {View} */
export async function memory(root, [id = "", target], left) {
  const [head, matches] = [element("div", "stack"), matchesIn(id)];
  /** @type {Memory} */
  let shown;
  const box = transcript(async (line) => {
    if (!(await correct(shown, line))) return;
    await load().catch(() => location.replace("#/days"));
    focusRow(rowAt(box, line.n));
  });
  box.className = "card";
  fill(root, head, box);

  /** A page that is the same as before stays, and with it the scroll position. @param {number} [wanted] */
  async function load(wanted) {
    let count = 0;
    for await (const page of pages(id, left)) {
      shown = page.memory;
      if (count === 0) fill(head, ...header(shown, load));
      const rows = page.lines.map((line) => row(shown, { ...line, matches: matches.get(line.n) ?? [] }));
      const [old, list] = [box.children[count++], element("ol", "lines page", ...rows)];
      list.style.setProperty("--count", String(rows.length));
      if (!old) box.append(list);
      else if (!old.isEqualNode(list)) fill(old, ...rows);
      const found = wanted ? rowAt(list, wanted) : null;
      found?.classList.add("target");
      found?.scrollIntoView({ block: "center" });
      focusRow(found);
    }
    while (box.children.length > count) box.lastElementChild?.remove();
  }
  await load(Number(target));
}
