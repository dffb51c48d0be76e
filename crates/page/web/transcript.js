// A transcript. The Tab key stops at it once, and the arrow keys move inside it.

import { correctSpeaker, moreForLine, rejectStatement } from "./actions/line.js";
import { draftsOf, wordsEditor } from "./actions/words.js";
import { button, element, notify } from "./dom.js";
import { lineNumberOf } from "./focus.js";
import { updateChildren } from "./redraw.js";
import { lineRow, unclearRow } from "./rows.js";
import { addressOfMatter, hasHistory, statementNote } from "./statements.js";
import { timeOfDayOf } from "./time.js";

/** Rows are kept in lists of this many, so that the browser can skip the lists that are out of sight. */
const ROWS_IN_LIST = 100;
const CONTROLS = ".play, .who, .edit, .more, .pick, .history, .reject";

/**
 * @typedef {object} Content
 * @property {Memory} memory
 * @property {Line[]} lines
 * @property {UnclearSpeech[]} [unclear]
 * @property {Set<number>} [audible] The numbers of the lines whose audio is kept.
 * @property {Statement[]} [statements]
 */

export class Transcript {
  node = element("div", {
    className: "transcript",
    role: "group",
    ariaLabel: "Transcript. The arrow keys move between lines and their buttons.",
    tabIndex: 0,
  });
  /** @type {Content | null} */
  #content = null;
  /** @type {Map<number, {list: HTMLElement, drawnFrom: string}>} */
  #lists = new Map();
  /** @type {{picked: Set<number>, last: number, onChange: () => void} | null} */
  #picking = null;
  #view;
  #handlers;

  /**
   * @param {AbortSignal} view
   * @param {{onPlay?: (lineNumber: number) => Promise<void>, onEditorClosed?: () => void}} handlers
   */
  constructor(view, handlers) {
    this.#view = view;
    this.#handlers = handlers;
    this.node.addEventListener("click", (event) => this.#press(event).catch(notify));
    this.node.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  memory = () => this.#content?.memory ?? null;

  lines = () => this.#content?.lines ?? [];

  /** @param {number} lineNumber */
  row = (lineNumber) => this.node.querySelector(`[data-line="${lineNumber}"]`);

  isEditing() {
    return this.#content !== null && this.lines().some(({ n }) => this.#drafts().has(n));
  }

  /**
   * Only the rows that have changed are drawn again.
   * @param {Content} content
   */
  show(content) {
    this.#content = content;
    const { memory, lines, unclear = [], audible, statements = [] } = content;
    const statementsByLastLine = Map.groupBy(statements, (statement) => statement.lines.at(-1));
    const canPick = this.#picking !== null;
    const canChange = memory.shared_by === null && !canPick;
    /** @param {number} number */
    const stateOf = (number) => ({
      canPlay: canChange && audible?.has(number) === true,
      canChange,
      canPick,
      statements: canPick ? [] : (statementsByLastLine.get(number) ?? []),
      isEdited: canChange && this.#drafts().has(number),
    });
    /** @param {Line} line */
    const drawRow = (line) => {
      const state = stateOf(line.n);
      const editor = state.isEdited ? this.#editor(memory, line) : null;
      const notes = state.statements.map((statement) => this.#note(statement));
      return lineRow(memory, line, { ...state, editor, notes });
    };
    const positionOf = (/** @type {Line | UnclearSpeech} */ item) => ("n" in item ? item.n : item.after_line);
    const items = [...lines, ...unclear].sort((a, b) => positionOf(a) - positionOf(b));

    const oldLists = this.#lists;
    this.#lists = new Map();
    for (const [key, group] of Map.groupBy(items, (item) => Math.floor(positionOf(item) / ROWS_IN_LIST))) {
      const old = oldLists.get(key);
      const list = old?.list ?? element("ol", { className: "lines", start: key * ROWS_IN_LIST });
      const drawnFrom = JSON.stringify(group.map((item) => [item, stateOf(positionOf(item))]));
      this.#lists.set(key, { list, drawnFrom });
      if (drawnFrom === old?.drawnFrom) continue;
      list.style.setProperty("--count", String(group.length));
      updateChildren(
        list,
        group.map((item) => ("n" in item ? drawRow(item) : unclearRow(item))),
      );
    }
    updateChildren(
      this.node,
      [...this.#lists.values()].map(({ list }) => list),
    );
    if (this.#picking) this.#showPicked();
  }

  /**
   * Gives each row a checkbox. Returns the numbers of the ticked lines, which it keeps up to date.
   * @param {() => void} onChange
   */
  startPicking(onChange) {
    const picked = /** @type {Set<number>} */ (new Set());
    this.#picking = { picked, last: 0, onChange: () => {} };
    this.#redraw();
    this.#picking.onChange = onChange;
    return picked;
  }

  stopPicking() {
    this.#picking = null;
    this.#redraw();
  }

  /** @param {boolean} isPicked */
  pickAll(isPicked) {
    this.#pick(0, Number.POSITIVE_INFINITY, isPicked);
  }

  #redraw() {
    if (this.#content) this.show(this.#content);
  }

  #drafts() {
    return draftsOf(this.#content?.memory.id ?? "");
  }

  /** @param {Statement} statement */
  #note(statement) {
    const reject = button("Reject", () => rejectStatement(this.#view, statement), "reject");
    reject.tabIndex = -1;
    reject.dataset.statement = statement.id;
    const history = element(
      "a",
      { className: "history", href: addressOfMatter(statement), tabIndex: -1 },
      "History",
    );
    const times = this.lines()
      .filter(({ n }) => statement.lines.includes(n))
      .map((line) => timeOfDayOf(line.started_at));
    const sources =
      times.length > 1 ? element("span", "soft", `from the lines at ${times.join(", ")}`) : null;
    return statementNote(statement, sources, hasHistory(statement) ? history : null, reject);
  }

  /**
   * @param {Memory} memory
   * @param {Line} line
   */
  #editor(memory, { n }) {
    const storedText = () => this.lines().find((line) => line.n === n)?.text;
    /** @param {Line | null} saved */
    const onClose = (saved) => {
      if (this.#content === null) return;
      const hadFocus = this.row(n)?.contains(document.activeElement);
      this.show({
        ...this.#content,
        lines: this.lines().map((line) => (line.n === saved?.n ? saved : line)),
      });
      if (hadFocus) this.#focusInRow(n, ".edit");
      this.#handlers.onEditorClosed?.();
    };
    return wordsEditor(this.#view, memory.id, n, storedText, onClose);
  }

  /**
   * @param {number} lineNumber
   * @param {string} selector
   */
  #focusInRow(lineNumber, selector) {
    const control = this.row(lineNumber)?.querySelector(selector);
    if (control instanceof HTMLElement) control.focus();
  }

  /**
   * @param {number} first
   * @param {number} last
   * @param {boolean} isPicked
   */
  #pick(first, last, isPicked) {
    for (const { n } of this.lines().filter((line) => first <= line.n && line.n <= last)) {
      if (isPicked) this.#picking?.picked.add(n);
      else this.#picking?.picked.delete(n);
    }
    this.#showPicked();
  }

  #showPicked() {
    for (const box of this.node.querySelectorAll("input")) {
      box.checked = this.#picking?.picked.has(lineNumberOf(box)) ?? false;
    }
    this.#picking?.onChange();
  }

  /** @param {MouseEvent} event */
  async #press({ target, shiftKey }) {
    if (!(target instanceof Element) || this.#content === null) return;
    const row = target.closest("[data-line]");
    const number = lineNumberOf(target);
    const line = this.lines().find(({ n }) => n === number);
    if (row === null || line === undefined || target.closest(".editor, .statement")) return;
    const { memory } = this.#content;
    if (this.#picking) {
      // With Shift, all lines from the one that was pressed last are changed.
      const from = shiftKey && this.#picking.last > 0 ? this.#picking.last : number;
      this.#picking.last = number;
      this.#pick(Math.min(from, number), Math.max(from, number), !this.#picking.picked.has(number));
    } else if (target.matches("button.who")) {
      await correctSpeaker(this.#view, memory, line);
    } else if (target.matches(".edit")) {
      if (!this.#drafts().has(number)) this.#drafts().set(number, line.text);
      this.#redraw();
      this.#focusInRow(number, "textarea");
    } else if (target.matches(".more")) {
      await moreForLine(this.#view, memory, line);
    } else if (row.querySelector(".play") && (target.closest(".play") || getSelection()?.isCollapsed)) {
      await this.#handlers.onPlay?.(number);
    }
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const { target, key } = event;
    if (!(target instanceof Element) || target.closest(".editor") || event.altKey || event.metaKey) return;
    const rows = [...this.node.querySelectorAll("[data-line]")];
    const index = rows.findIndex((row) => row.contains(target));
    const controls = [...(rows[index]?.querySelectorAll(CONTROLS) ?? [])];
    const kind = index < 0 ? (this.#picking ? "pick" : "who") : target.classList[0];
    const inRow = (/** @type {Element | undefined} */ row) =>
      row?.querySelector(`.${kind}`) ?? row?.querySelector(".who");
    /** @type {Record<string, Element | null | undefined>} */
    const nextByKey = {
      ArrowDown: inRow(rows[index + 1]),
      ArrowUp: inRow(index < 0 ? rows.at(-1) : rows[index - 1]),
      Home: inRow(rows[0]),
      End: inRow(rows.at(-1)),
      ArrowRight: controls[controls.indexOf(target) + 1],
      ArrowLeft: controls[controls.indexOf(target) - 1],
    };
    if (!(key in nextByKey)) return;
    event.preventDefault();
    const next = nextByKey[key];
    if (next instanceof HTMLElement) next.focus();
  }
}
