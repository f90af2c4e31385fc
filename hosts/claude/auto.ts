import type { On } from "claude-code";

export function registerAuto(on: On): void {
  void on;
}
