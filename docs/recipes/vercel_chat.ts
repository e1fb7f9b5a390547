import { openai } from "@ai-sdk/openai";
import { streamText } from "ai";

const result = streamText({
  model: openai("gpt-5.4-mini"),
  instructions: "Be brief.",
  prompt: "Suggest a dinner.",
  headers: { "X-User-Id": "ana" }, // added
});
for await (const text of result.textStream) process.stdout.write(text);
