// A chatbot on OpenAI's JavaScript SDK. It prints what it got, for test_chat_sdks.py to check.
import OpenAI from "openai";

const openai = new OpenAI({ maxRetries: 0, defaultHeaders: { "X-User-Id": "ana", "X-Session-Id": "s" } });
const { messages, tools, ...options } = JSON.parse(process.argv[2]);
const got = { models: (await openai.models.list()).data.map((model) => model.id) };

const first = await openai.chat.completions.create({ ...options, messages, tools });
messages.push(first.choices[0].message, { role: "user", content: "And the weather?" });
got.reply = first.choices[0].message.content;

const weather = { ...tools[0].function, parse: JSON.parse, function: ({ city }) => `Sunny in ${city}` };
const loop = openai.chat.completions.runTools({
  model: options.model,
  messages,
  tools: [{ type: "function", function: weather }],
  stream: true,
  stream_options: { include_usage: true },
});
got.streamed = await loop.finalContent();
got.completionTokens = (await loop.totalUsage()).completion_tokens;

got.refusal = await openai.chat.completions
  .create({ model: options.model, messages: [], stream: true })
  .catch((error) => [error.status, error.code]);
console.log(JSON.stringify(got));
