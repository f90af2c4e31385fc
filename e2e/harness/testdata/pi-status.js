// Publishes pi's session id, and whether it is at work, beside this file.
import { writeFileSync } from "node:fs";

export default function (pi) {
  const publish = (idle) => (_event, ctx) => {
    const status = { id: ctx.sessionManager.getSessionId(), idle };
    writeFileSync(new URL("status.json", import.meta.url), JSON.stringify(status));
  };
  pi.on("session_start", publish(true));
  pi.on("session_shutdown", publish(false));
  pi.on("before_agent_start", publish(false));
  pi.on("agent_start", publish(false));
  pi.on("agent_settled", publish(true));
}
