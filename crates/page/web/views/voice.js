// Enrolling a voice, checking it, and the list of enrolled voices.

import { confirmAndEnrol, voiceOf } from "../actions/enrol.js";
import { call } from "../api.js";
import { openDialog } from "../dialog.js";
import { button, element, setChildren, setText } from "../dom.js";
import { radioGroup, textField } from "../fields.js";
import { keepUpToDate } from "../live.js";
import { recorder } from "../recorder.js";
import { keyed, updateChildren } from "../redraw.js";
import { counted, isMark } from "../text.js";

// Each is about the time that it takes to read its passage aloud.
const ENROL_SECONDS = 25;
const CHECK_SECONDS = 8;

/** @type {Record<string, {enrol: string, check: string}>} */
const PASSAGES = {
  en: {
    enrol:
      "Last Sunday we took the slow train to the coast, with a bag of oranges and no particular plan. The weather changed three times before lunch. We walked along the harbour, argued about which boat we would choose, and ate chips from the paper while the gulls watched. By evening my shoes were full of sand, and I slept the whole way home.",
    check:
      "Next time I will bring a warmer jacket, and perhaps we should look at the timetable before we leave the house.",
  },
  zh: {
    enrol:
      "上个星期天，我们坐慢车去了海边，只带了一袋橘子，也没有什么计划。午饭之前，天气就变了三次。我们沿着码头散步，争论哪条船最好看，又在路边吃了一碗热汤面。到了傍晚，鞋里全是沙子，我在回家的路上睡了一路。",
    check: "下次我要带一件厚一点的外套，出门以前，也许还应该先看一看时刻表。",
  },
};

/**
 * @param {AbortSignal} view
 * @param {Profile} profile
 */
function profileCard(view, { name, enrolments, speech_seconds }) {
  const remove = () =>
    openDialog(view, {
      title: `Remove ${voiceOf(name ?? "")}?`,
      content: [
        element("p", "", "Lines that were marked by this voice lose their marks. Your corrections stay."),
      ],
      submitLabel: "Remove",
      submit: () => call("RemoveProfile", { name: name ?? "" }),
      risk: "destructive",
    });
  const amount = `${counted(enrolments, "enrolment")}, ${Math.round(speech_seconds)} s of speech`;
  const description = element("div", "", element("h3", "", name ?? "Me"), element("p", "soft", amount));
  const node = element("div", "card row spread", description, button("Remove", remove, "danger"));
  return keyed(`profile ${name ?? "Me"}`, node);
}

async function requireAnyVoice() {
  if ((await call("ListProfiles")).profiles.length === 0)
    throw new Error("no voice is enrolled yet. Do step 1 first");
}

/** @param {ArrayBuffer} audio */
async function checkVoice(audio) {
  const [{ speaker, name, resembles }, { enrolled }] = await Promise.all([
    call("CheckVoice", audio),
    call("GetStatus"),
  ]);
  if (speaker === "me") return ["That was recognised as you. It would be marked Me."];
  if (resembles.length > 1) {
    const voices = new Intl.ListFormat("en-GB").format(resembles.map(voiceOf));
    throw new Error(`that sounds like ${voices}. If those are one person, remove the wrong one below`);
  }
  if (name !== null) return [`That was recognised as ${name}.`];
  if (!enrolled) throw new Error("your own voice is not enrolled yet. Do step 1 first");
  const outcome = speaker === null ? "stay unmarked" : "be marked Others";
  throw new Error(`that would ${outcome}. If it was you, enrol again with this microphone, in a quiet place`);
}

/** The choice of whose voice is enrolled. It goes back to the user after each take that is saved. */
function readerChoice() {
  const reader = radioGroup("Who is reading", "me", [
    { value: "me", label: "I am reading" },
    { value: "other", label: "Someone else is" },
  ]);
  reader.node.className = "row";
  const name = textField("Their name", { maxLength: 100 });
  const node = element("form", "stack tight", reader.node, name.node);
  name.node.hidden = true;
  node.addEventListener("change", () => {
    name.node.hidden = reader.value() === "me";
  });
  node.addEventListener("submit", (event) => event.preventDefault());
  /** It is empty for the user. */
  const checkedName = () => {
    if (reader.value() === "me") return "";
    if (name.input.value.trim() === "") throw new Error("type their name first");
    if (isMark(name.input.value)) throw new Error("Me and Others are marks, and cannot be names");
    return name.input.value.trim();
  };
  const reset = () => {
    name.input.value = "";
    reader.node.querySelector("input")?.click();
  };
  return { node, checkedName, reset };
}

/** The two passages to read, and the choice of their language. */
function passages() {
  const enrol = element("blockquote", "passage");
  const check = element("blockquote", "passage");
  const language = radioGroup("Language", navigator.language.startsWith("zh") ? "zh" : "en", [
    { value: "en", label: "English" },
    { value: "zh", label: "中文" },
  ]);
  language.node.className = "row";
  const show = () => {
    setText(enrol, PASSAGES[language.value()]?.enrol ?? "");
    setText(check, PASSAGES[language.value()]?.check ?? "");
    enrol.lang = language.value();
    check.lang = language.value();
  };
  language.node.addEventListener("change", show);
  show();
  return { enrol, check, languageChoice: language.node };
}

/** @type {View} */
export async function voiceView(root, _path, signal) {
  const profiles = keyed("profiles", element("div", "stack"));
  const passage = passages();
  const reader = readerChoice();
  let name = "";
  const readName = async () => {
    name = reader.checkedName();
  };
  /** @param {ArrayBuffer} audio */
  const enrolVoice = async (audio) => {
    const outcome = await confirmAndEnrol(signal, name, audio);
    if (outcome === null) return ["Nothing was saved."];
    reader.reset();
    return [outcome];
  };

  const introduction =
    "Earmark marks lines by voice alone. Use the microphone that Earmark listens to, and speak as you " +
    "usually do, with nobody else talking. Earmark is muted while you read.";
  const enrolStep = element(
    "section",
    "card stack",
    element("div", "row spread", element("h2", "", "1. Read this aloud"), passage.languageChoice),
    passage.enrol,
    reader.node,
    recorder({
      label: "Start reading",
      seconds: ENROL_SECONDS,
      signal,
      checkFirst: readName,
      useAudio: enrolVoice,
    }),
  );
  const checkStep = element(
    "section",
    "card stack",
    element("h2", "", "2. Check it"),
    passage.check,
    recorder({
      label: "Check",
      seconds: CHECK_SECONDS,
      signal,
      checkFirst: requireAnyVoice,
      useAudio: checkVoice,
    }),
  );
  await keepUpToDate(signal, async (run) => {
    const cards = (await call("ListProfiles", {}, run)).profiles.map((each) => profileCard(signal, each));
    updateChildren(profiles, [cards.length > 0 ? element("h2", "", "Known voices") : null, ...cards]);
  });
  const heading = element(
    "div",
    "stack tight",
    element("h1", "", "Voice"),
    element("p", "soft", introduction),
  );
  setChildren(root, heading, enrolStep, checkStep, profiles);
}
