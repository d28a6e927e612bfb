import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test waits this long, so it can be generous to a loaded machine. */
export const PATIENCE_MS = Number(process.env.EMENDO_TEST_PATIENCE_MS ?? 60_000);

/** Repeats `attempt` until it does not throw. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export function becomes(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

export function shows(locator, pattern) {
  return eventually(async () =>
    assert.match((await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " "), pattern),
  );
}

export function gone(locator) {
  return becomes(() => locator.count(), 0);
}
