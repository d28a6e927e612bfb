// Stands in for `ollama serve`: it takes in a model whose files are there, and answers every chat with one rewrite.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const { OLLAMA_HOST, OLLAMA_MODELS } = process.env;

const ANSWERS = {
  "/api/version": () => ({ version: "0.24.0" }),
  "/api/show": () => ({ template: "{{ .Messages }}", parameters: "num_ctx 8192", capabilities: ["tools"] }),
  "/api/chat": () => ({ message: { content: "```\ngreeting = 'hello'\n```" }, done: true }),
  "/api/create": ({ model, files }) => {
    const blobs = Object.values(files).map((digest) =>
      join(OLLAMA_MODELS, "blobs", digest.replace(":", "-")),
    );
    if (!blobs.every(existsSync)) return { error: "a file is missing" };
    const folder = join(OLLAMA_MODELS, "manifests/registry.ollama.ai/library", model);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "latest"), JSON.stringify(files));
    return { status: "success" };
  },
};

const [host, port] = OLLAMA_HOST.split(":");
createServer(async (request, response) => {
  const answer = ANSWERS[request.url]?.(JSON.parse((await text(request)) || "{}"));
  response.writeHead(answer ? 200 : 404).end(`${JSON.stringify(answer ?? {})}\n`);
}).listen(port, host);
