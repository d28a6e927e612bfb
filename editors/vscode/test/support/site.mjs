import { once } from "node:events";
import { createServer } from "node:http";

/** Serves on loopback until the test ends, and gives the address. */
export async function serve(test, answer) {
  const site = createServer(answer).listen(0, "127.0.0.1");
  await once(site, "listening");
  test.after(() => site.close().closeAllConnections());
  return `http://127.0.0.1:${site.address().port}`;
}
