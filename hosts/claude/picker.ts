// The list of agents that a bare /agent opens. Typing narrows it.
import type { EngineInterface, RenderElement, RenderInput } from "claude-code";
import { type Choice, narrowed, PICKER_HINT } from "../protocol.ts";

export const PICKER = "marchas-agents";
const LIST = "agent";
/** The filter, the first match, the closed list and the hint. */
const FIXED_ROWS = 4;
let offered: Choice[] = [];
let typed = "";
let inList = false;

/** Opens the picker, and says whether the host had room for it. */
export async function openPicker($: EngineInterface, choices: Choice[]): Promise<boolean> {
  offered = choices;
  typed = "";
  inList = false;
  const pane = await $.ui.open({ id: PICKER, title: "Agents", focus: true, closeOnEscape: true, rows: 13, columns: 100 });
  return pane.isPlaced;
}

/** Enter in the filter takes the first match, and Down leads from there into the list of the others. */
export function drawPicker($: EngineInterface, e: RenderInput<"Pane">, pick: (value: string) => void): RenderElement {
  const { Box, Input, Select, Text } = $.ui.resolve(e);
  const [first, ...others] = narrowed(offered, typed);
  const onSelect = (value: string): void => {
    void $.ui.close({ id: PICKER });
    pick(value);
  };
  const onInput = (text: string): void => {
    typed = text;
    $.ui.invalidate("ui.render");
  };
  const onSubmit = (text: string): void => {
    const [match] = narrowed(offered, text);
    if (match) onSelect(match.value);
  };
  // A Select shows its rows only while it has the keyboard, so until then they are drawn as text.
  // They must fit, or the arrows would scroll the pane.
  const room = inList ? 0 : Math.max(0, e.props.scroll.bodyRows - FIXED_ROWS);
  const preview = others.slice(0, room).map(({ label }) => h(Text, { wrap: "truncate-end" }, label));
  return h(
    Box,
    { flexDirection: "column" },
    h(Input, { key: "filter", label: "Filter", submitLabel: "switch", autoFocus: true, onInput, onSubmit }),
    h(Text, { wrap: "truncate-end", bold: !inList }, first?.label ?? "No agent matches"),
    h(Box, { flexDirection: "column" }, ...preview),
    others.length > 0 ? h(Select, { key: LIST, label: "Others", options: others, onSelect }) : null,
    h(Text, { wrap: "truncate-end", dimColor: true }, PICKER_HINT),
  ) as RenderElement;
}

/** Notes which of the picker's elements has the keyboard. */
export function followFocus($: EngineInterface, element: string | undefined): void {
  inList = element === LIST;
  $.ui.invalidate("ui.render");
}
