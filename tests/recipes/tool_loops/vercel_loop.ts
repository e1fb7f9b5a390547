import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";

const fridge = tool({ inputSchema: jsonSchema({ type: "object", properties: {} }), execute: async () => "Lentils" });
const shared = { model: openai("gpt-5.4-mini"), instructions: "Be brief.", headers: { "X-User-Id": "ana" } };
const question = { role: "user", content: "Suggest a dinner." } as const;

const first = streamText({ ...shared, messages: [question], tools: { fridge }, stopWhen: stepCountIs(2) });
const messages = [question, ...(await first.responseMessages), { role: "user", content: "And then?" } as const];
console.log((await generateText({ ...shared, messages, tools: { fridge } })).text);
