// Draws the band above the editor.
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Span } from "../protocol.ts";

const TERMINAL_COLORS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

function paint(theme: Theme, { text, color }: Span): string {
  if (color === undefined) return theme.fg("dim", text);
  if (color === "ide") return theme.fg("accent", text);
  if (color === "success" || color === "warning" || color === "error" || color === "text") return theme.fg(color, text);
  const rgb = color.match(/^#(..)(..)(..)$/)?.slice(1).map((hex) => parseInt(hex, 16));
  const code = rgb ? `38;2;${rgb.join(";")}` : String(30 + TERMINAL_COLORS.indexOf(color));
  return `\x1b[${code}m${text}\x1b[39m`;
}

export function drawBand(ctx: ExtensionContext, spans: Span[]): void {
  if (!ctx.hasUI) return;
  const colored = ctx.mode === "tui" && !process.env.NO_COLOR;
  const show = (span: Span): string => (colored ? paint(ctx.ui.theme, span) : span.text);
  ctx.ui.setWidget("marchas", spans.length === 0 ? undefined : [spans.map(show).join(show({ text: " · " }))]);
}
