// The people whom Earmark knows, and the voices that keep coming back without a name.

import { nameVoice, personKey, removePerson, renamePerson } from "../actions/person.js";
import { call } from "../api.js";
import { addressOf, addressOfPerson } from "../cards.js";
import { button, element, sentence, setChildren } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { play } from "../player.js";
import { keyed, updateChildren } from "../redraw.js";
import { counted } from "../text.js";
import { shortDayOf } from "../time.js";

/**
 * @param {AbortSignal} view
 * @param {SampleLine | null} sample
 */
function hearButton(view, sample) {
  if (!sample?.has_audio) return null;
  const { memory_id, line } = sample;
  const node = button("Hear", () => play([{ memory_id, n: line.n }], view));
  // A button that looks the same is not drawn again, so its line must be a part of how it looks.
  node.dataset.plays = `${memory_id} ${line.n}`;
  return node;
}

/**
 * @param {AbortSignal} view
 * @param {UnnamedVoice} voice
 * @param {() => UnnamedVoice} latest The form outlives this drawing, so it asks for the voice when it is sent.
 */
function voiceCard(view, { id, memories, last_heard_at, samples }, latest) {
  const rows = samples.map((sample) =>
    element(
      "div",
      "sample",
      element("a", { href: addressOf(sample.memory_id, sample.line.n) }, `“${sample.line.text}”`),
      hearButton(view, sample),
    ),
  );
  const name = element("input", {
    ariaLabel: "Name",
    placeholder: "Who is this?",
    required: true,
    maxLength: 100,
    autocomplete: "off",
  });
  const form = element("form", "row search", name, element("button", "primary", "Name this voice"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    nameVoice(view, latest(), name.value.trim());
  });
  const heading = `In ${counted(memories, "conversation")}, last on ${shortDayOf(last_heard_at)}`;
  return keyed(
    `voice ${id}`,
    element(
      "article",
      "card stack",
      element("h3", "", heading),
      element("div", "stack tight", ...rows),
      form,
    ),
  );
}

/**
 * @param {AbortSignal} view
 * @param {Person} person
 */
function personCard(view, { name, enrolments, memories, last_heard_at, audible_line, ignored }) {
  const facts = [counted(memories, "conversation")];
  if (last_heard_at) facts.push(`last on ${shortDayOf(last_heard_at)}`);
  facts.push(enrolments > 0 ? "known by voice" : "known by name only");
  if (ignored) facts.push("never recorded");
  const heading = element("h3", "", element("a", { href: addressOfPerson(name) }, name));
  const buttons = element(
    "div",
    { className: "row", role: "group", ariaLabel: name },
    hearButton(view, audible_line),
    button("Rename", () => renamePerson(view, name)),
    button("Remove", () => removePerson(view, name), "danger"),
  );
  const description = element("div", "", heading, element("p", "soft", facts.join(" · ")));
  return keyed(personKey(name), element("article", "card row spread", description, buttons));
}

/** @type {View} */
export async function peopleView(root, _path, signal) {
  const [unnamed, known] = [element("section", "stack"), element("section", "stack")];
  /** @type {Map<string, UnnamedVoice>} */
  let voicesById = new Map();
  await keepUpToDate(signal, async (run) => {
    const { people, voices, warnings } = await call("ListPeople", {}, run);
    voicesById = new Map(voices.map((voice) => [voice.id, voice]));
    const nobody = "Nobody has a name yet. Press the mark beside a line to say who spoke it.";
    // The known people come first here, so that the focus can follow a voice that has just been named.
    updateChildren(known, [
      people.length > 0 ? element("h2", "", "Known people") : element("p", "empty", nobody),
      ...people.map((person) => personCard(signal, person)),
    ]);
    updateChildren(unnamed, [
      ...warnings.map((warning) => element("p", "problem", ...sentence(warning))),
      voices.length > 0 ? element("h2", "", "Voices that keep coming back") : null,
      ...voices.map((voice) => voiceCard(signal, voice, () => voicesById.get(voice.id) ?? voice)),
    ]);
  });
  setChildren(root, element("h1", "", "People"), unnamed, known);
}
