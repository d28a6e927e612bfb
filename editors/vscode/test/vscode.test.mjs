// Real VS Code with the packaged extension, the real server and the scripted model. All tests share one window.

import { after, afterEach, before, describe } from "node:test";
import { chatTests } from "./chat.mjs";
import { commandTests } from "./commands.mjs";
import { contextTests } from "./context.mjs";
import { firstRunTests } from "./first-run.mjs";
import { imageTests } from "./images.mjs";
import { inlineEditTests } from "./inline-edit.mjs";
import { languageTests } from "./language.mjs";
import { permissionTests } from "./permissions.mjs";
import { planTests } from "./plans.mjs";
import { pluginTests } from "./plugins.mjs";
import { readingTests } from "./reading.mjs";
import { reviewTests } from "./review.mjs";
import { serverTests } from "./server.mjs";
import { sessionTests } from "./sessions.mjs";
import { startWorld, stopWorld } from "./support/world.mjs";
import { turnTests } from "./turns.mjs";
import { versionTests } from "./versions.mjs";
import { voiceTests } from "./voice.mjs";

describe("VS Code", () => {
  const world = {};

  before(() => startWorld(world));

  afterEach(async (test) => {
    await world.code.photograph(test.name);
    await world.model.script();
    await world.code.reset();
  });

  after(() => stopWorld(world));

  chatTests(world);
  readingTests(world);
  turnTests(world);
  contextTests(world);
  planTests(world);
  commandTests(world);
  pluginTests(world);
  imageTests(world);
  voiceTests(world);
  sessionTests(world);
  reviewTests(world);
  inlineEditTests(world);
  permissionTests(world);
  serverTests(world);
  languageTests(world);
  firstRunTests(world);
  // Last, since it leaves the window with another server.
  versionTests(world);
});
