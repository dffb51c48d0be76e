// Enrolling a voice, checking it, and the voices that are known.

import { call, enroll } from "../api.js";
import { ask, choice, field, radios } from "../dialog.js";
import { button, counted, element, fill, levelMeter, sentence, setText } from "../dom.js";
import { record } from "../microphone.js";

const ENROL_SECONDS = 25;
const CHECK_SECONDS = 8;

/** For each language, the passage to enrol with and the one to check with. @type {Record<string, [string, string]>} */
const PASSAGES = {
  en: [
    "Last Sunday we took the slow train to the coast, with a bag of oranges and no particular plan. The weather changed three times before lunch. We walked along the harbour, argued about which boat we would choose, and ate chips from the paper while the gulls watched. By evening my shoes were full of sand, and I slept the whole way home.",
    "Next time I will bring a warmer jacket, and perhaps we should look at the timetable before we leave the house.",
  ],
  zh: [
    "上个星期天，我们坐慢车去了海边，只带了一袋橘子，也没有什么计划。午饭之前，天气就变了三次。我们沿着码头散步，争论哪条船最好看，又在路边吃了一碗热汤面。到了傍晚，鞋里全是沙子，我在回家的路上睡了一路。",
    "下次我要带一件厚一点的外套，出门以前，也许还应该先看一看时刻表。",
  ],
};

/**
 * A button that records, with a meter. Pressed again, it stops early.
 * @param {string} label @param {number} seconds @param {AbortSignal} left
 * @param {(audio: ArrayBuffer) => Promise<string>} use Returns what to tell the user.
 */
function recorder(label, seconds, left, use) {
  const [meter, setLevel] = levelMeter();
  const [countdown, outcome] = [element("span", "soft"), element("p", { role: "status" })];
  const toggle = element("button", { type: "button", className: "primary" }, label);
  let stop = /** @type {AbortController | null} */ (null);
  toggle.addEventListener("click", async () => {
    if (stop) return stop.abort();
    stop = new AbortController();
    [toggle.textContent, outcome.textContent, outcome.className] = ["Done", "", ""];
    try {
      const audio = await record(seconds, AbortSignal.any([stop.signal, left]), (level, remaining) => {
        setLevel(level);
        setText(countdown, `Recording, ${remaining} s left`);
      });
      setText(countdown, "Listening to it…");
      if (!left.aborted) outcome.textContent = await use(audio);
    } catch (error) {
      [outcome.textContent, outcome.className] = [sentence(error), "problem"];
    }
    [toggle.textContent, countdown.textContent, stop] = [label, "", null];
    setLevel(null);
  });
  return element("div", "stack", element("div", "row", toggle, countdown), meter, outcome);
}

/** @param {HTMLElement} list */
async function showProfiles(list) {
  const { profiles } = await call("ListProfiles");
  const rows = profiles.map(({ name, enrolments, speech_seconds }) => {
    const warning = element("p", "", "The marks that rest on this voice go with it. Your corrections stay.");
    const remove = async () =>
      (await ask(
        `Remove ${name ?? "your voice"}?`,
        [warning],
        "Remove",
        () => call("RemoveProfile", { name: name ?? "" }),
        true,
      )) && showProfiles(list);
    const extent = element(
      "p",
      "soft",
      `${counted(enrolments, "enrolment")}, ${Math.round(speech_seconds)} s of speech`,
    );
    return element(
      "div",
      "card row spread",
      element("div", "", element("h3", "", name ?? "Me"), extent),
      button("Remove", remove, "danger"),
    );
  });
  fill(list, rows.length > 0 && element("h2", "", "Known voices"), ...rows);
}

/** @type {View} */
export async function voice(root, _, left) {
  const [profiles, passage, recheck] = [
    element("div", "stack"),
    element("blockquote", "passage"),
    element("blockquote", "passage"),
  ];
  const [languages, language] = radios(
    "Language",
    [
      ["en", "English"],
      ["zh", "中文"],
    ],
    navigator.language.startsWith("zh") ? "zh" : "en",
  );
  languages.className = "row";
  const showPassages = () => {
    [passage.textContent, recheck.textContent] = PASSAGES[language()] ?? ["", ""];
    passage.lang = recheck.lang = language();
  };
  languages.addEventListener("change", showPassages);
  showPassages();

  const [naming, name] = field("Name, if it is not your own voice", { maxLength: 100 });
  const [replacing, replace] = choice("Replace this person's earlier enrolments", { type: "checkbox" });
  const enrol = recorder("Start reading", ENROL_SECONDS, left, async (audio) => {
    const { speech_seconds, lines_remarked, advice } = await enroll(audio, name.value, replace.checked);
    await showProfiles(profiles);
    const past = lines_remarked > 0 ? [`${counted(lines_remarked, "past line")} marked anew`] : [];
    return [
      `enrolled from ${Math.round(speech_seconds)} s of speech`,
      ...past,
      ...advice,
      "now check it below",
    ]
      .map(sentence)
      .join(" ");
  });
  const check = recorder("Check", CHECK_SECONDS, left, async (audio) => {
    const verdict = await call("CheckVoice", audio);
    if (verdict.speaker === "me") return "That was recognised as you. It would be marked Me.";
    if (verdict.name !== null) return `That was recognised as ${verdict.name}. It would be marked Others.`;
    throw new Error(
      `that would ${verdict.speaker ? "be marked Others" : "stay unmarked"}. If it was you, enrol again in a quieter place`,
    );
  });

  const advice =
    "Use the microphone that Earmark listens to, and speak as you usually do, with nobody else talking.";
  const more = element(
    "details",
    "",
    element("summary", "soft", "Someone else, or starting afresh"),
    element("div", "stack tight", naming, replacing),
  );
  await showProfiles(profiles);
  fill(
    root,
    element(
      "div",
      "stack tight",
      element("h1", "", "Voice"),
      element("p", "soft", `Earmark marks lines by voice alone. ${advice}`),
    ),
    element(
      "section",
      "card stack",
      element("div", "row spread", element("h2", "", "1. Read this aloud"), languages),
      passage,
      more,
      enrol,
    ),
    element("section", "card stack", element("h2", "", "2. Check it"), recheck, check),
    profiles,
  );
}
