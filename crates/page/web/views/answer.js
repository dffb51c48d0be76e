// The answer to a question in Search, with its lines and the history of its matter.

import { call, RefusedError } from "../api.js";
import { element, sentence } from "../dom.js";
import { section } from "../sections.js";
import { excerptBlock, hasHistory, matterHistory, matterOf } from "../statements.js";
import { loadHistory } from "./matter.js";

const MATTERS_SHOWN = 2;
const HOW_TO_GET_A_READER =
  "An answer in words needs a reader, which is a language model. To set one up, run `earmark setup`, or set " +
  "`summary_url` in `config.toml`. Or ask your assistant, which can read the same lines";

/**
 * The words and speakers of the excerpt's lines, as they are stored now. It is null if they have gone.
 * @param {Excerpt} excerpt
 * @param {AbortSignal} signal
 */
async function storedLinesOf({ memory_id, lines }, signal) {
  const range = { line_start: lines[0]?.n, line_end: lines.at(-1)?.n };
  try {
    const page = await call("FetchTranscript", { memory_id, ...range }, signal);
    return JSON.stringify(page.lines.map(({ n, text, speaker, person }) => [n, text, speaker, person]));
  } catch (error) {
    if (error instanceof RefusedError) return null;
    throw error;
  }
}

/** @param {Replies["Ask"]} reply */
const shownExcerpts = ({ answer, sources, excerpts }) => (answer === null ? excerpts : sources);

/**
 * A text that changes when any line that the reply shows is corrected or forgotten.
 * @param {Replies["Ask"]} reply
 * @param {AbortSignal} signal
 */
async function fingerprintOf(reply, signal) {
  const parts = [];
  for (const excerpt of shownExcerpts(reply)) parts.push(await storedLinesOf(excerpt, signal));
  return parts.join("\n");
}

/**
 * @param {string} question
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function ask(question, signal) {
  const reply = await call("Ask", { question }, signal);
  return { reply, fingerprint: reply.has_reader ? await fingerprintOf(reply, signal) : "" };
}

/**
 * @param {Excerpt[]} excerpts
 * @param {AbortSignal} signal
 */
async function historiesIn(excerpts, signal) {
  /** @type {Excerpt[][]} */
  const histories = [];
  for (const { id } of excerpts.flatMap(({ statements }) => statements).filter(hasHistory)) {
    if (histories.length === MATTERS_SHOWN) break;
    if (histories.flat().some(({ statements }) => statements[0]?.id === id)) continue;
    const history = await loadHistory(id, signal);
    if (history.length > 1) histories.push(history);
  }
  return histories;
}

/**
 * A reader may cost money, so its answer is not asked for again at each change. It is taken away when its lines change.
 * @param {Answer} answer
 * @param {AbortSignal} signal
 */
export async function describeAnswer({ reply, fingerprint }, signal) {
  if (reply.has_reader && fingerprint !== (await fingerprintOf(reply, signal))) {
    return [element("p", { role: "status" }, "The lines behind the answer have changed. Press Ask again.")];
  }
  const excerpts = shownExcerpts(reply);
  const histories = await historiesIn(excerpts, signal);
  let lead = element("p", "", ...sentence(HOW_TO_GET_A_READER));
  if (reply.answer !== null) lead = element("p", "answer", reply.answer, element("small", "", "inferred"));
  else if (reply.has_reader) lead = element("p", "", "The reader found no answer in your conversations.");
  lead.role = "status";
  // The histories have the statements as they are now, and the reply has them only as they were.
  const blocks = excerpts.map((excerpt) => excerptBlock(excerpt, () => null));
  return [
    lead,
    ...reply.notes.map((note) => element("p", "soft", note)),
    reply.answer === null ? null : section("The lines that it rests on", blocks),
    ...histories.map((history) => section(`History of ${matterOf(history)}`, [matterHistory(history)])),
    reply.answer === null ? section("The closest lines", blocks, "No line fits the question.") : null,
  ];
}
