// The list of agents that a bare /agent opens. Typing narrows it.
import type { EngineInterface, RenderElement, RenderInput } from "claude-code";
import { type Choice, narrowed, PICKER_HINT } from "../protocol.ts";

export const PICKER = "marchas-agents";
const MOST_ROWS = 100;
let offered: Choice[] = [];
let typed = "";

/** Opens the picker, and says whether the host had room for it. */
export async function openPicker($: EngineInterface, choices: Choice[]): Promise<boolean> {
  offered = choices;
  typed = "";
  const pane = await $.ui.open({ id: PICKER, title: "Agents", focus: true, closeOnEscape: true, rows: 13, columns: 100 });
  return pane.isPlaced;
}

/** Enter in the filter takes the first match, and Down leads from there into the list of the others. */
export function drawPicker($: EngineInterface, e: RenderInput<"Pane">, pick: (value: string) => void): RenderElement {
  const { Box, Button, Input, Text } = $.ui.resolve(e);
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
  // A Select shows its rows only while it has the keyboard, which the filter needs.
  const row = ({ value, label }: Choice): unknown => {
    const onPress = (): void => {
      onSelect(value);
    };
    return h(Button, { key: value, plain: true, onPress }, h(Text, { wrap: "truncate-end" }, label ?? value));
  };
  return h(
    Box,
    { flexDirection: "column" },
    h(Text, { dimColor: true }, PICKER_HINT),
    h(Input, { key: "filter", label: "Filter", submitLabel: "switch", autoFocus: true, onInput, onSubmit }),
    h(Text, { wrap: "truncate-end", bold: true }, first?.label ?? "No agent matches"),
    ...others.slice(0, MOST_ROWS).map(row),
    others.length > MOST_ROWS ? h(Text, { dimColor: true }, `  … ${String(others.length - MOST_ROWS)} more`) : null,
  ) as RenderElement;
}
