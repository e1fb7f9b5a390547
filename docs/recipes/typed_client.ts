import createClient from "openapi-fetch";
import type { paths } from "./fast-memory.js";

const memory = createClient<paths>({
  baseUrl: process.env.FAST_MEMORY_URL,
  headers: { Authorization: `Bearer ${process.env.FAST_MEMORY_API_KEY}` },
});

const said = { role: "user", content: "Suggest a dinner." } as const;
const recalled = await memory.POST("/v1/recall", { body: { user_id: "ana", query: said.content } });
const stored = await memory.POST("/v1/remember", { body: { user_id: "ana", messages: [said] } });

const failure = recalled.error ?? stored.error;
if (failure) throw new Error(failure.error.message);
console.log(recalled.data?.context);
