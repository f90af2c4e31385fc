// The list of agents that a bare /agent opens. Typing narrows it, which pi's own selector can't do.
import { type ExtensionContext, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { Input, SelectList, truncateToWidth } from "@earendil-works/pi-tui";
import { type Choice, narrowed, PICKER_HINT } from "../protocol.ts";

const ROWS = 10;
const LIST_KEYS = ["tui.select.up", "tui.select.down", "tui.select.pageUp", "tui.select.pageDown", "tui.select.confirm", "tui.select.cancel"] as const;

/** Returns the value that the person picked, or undefined if they cancelled. */
export function pick(ctx: ExtensionContext, choices: Choice[]): Promise<string | undefined> {
  return ctx.ui.custom<string | undefined>((tui, theme, keys, done) => {
    const input = new Input({ prompt: "Filter: " });
    const listOf = (typed: string): SelectList => {
      const items = narrowed(choices, typed).map(({ value, label }) => ({ value, label: label ?? value }));
      const made = new SelectList(items, ROWS, { ...getSelectListTheme(), noMatch: () => theme.fg("muted", "  No agent matches") });
      made.onSelect = ({ value }): void => {
        done(value);
      };
      made.onCancel = (): void => {
        done(undefined);
      };
      return made;
    };
    let list = listOf("");
    return {
      render: (width: number): string[] => [
        theme.fg("accent", "Agents"),
        ...input.render(width),
        ...list.render(width),
        truncateToWidth(theme.fg("muted", PICKER_HINT), width),
      ],
      invalidate: (): void => {
        list.invalidate();
      },
      handleInput: (data: string): void => {
        const before = input.getValue();
        if (LIST_KEYS.some((key) => keys.matches(data, key))) list.handleInput(data);
        else input.handleInput(data);
        if (input.getValue() !== before) list = listOf(input.getValue());
        tui.requestRender();
      },
    };
  });
}
