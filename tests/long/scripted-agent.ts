// Makes a run like the scripted one in evidence/, in the current folder: the real Codex, with replies written in advance.
// Usage: tsx tests/long/scripted-agent.ts [flags of patchdesk run]
import { patchdesk } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { type Move, play } from '../support/stand-in-model.ts';

const MODEL = 'scripted';
const TRY = `python -B -c 'from sizes import size_label as f; print([f(n) for n in (1023, 1024, 1536, 1024**2, 5 * 1024**4)])'`;
const MOVES: Move[] = [
  { run: 'cat sizes.py', thought: 'Read the function first.' },
  { run: TRY, thought: 'The loop asks for more than 1024. See what that gives on and around the boundaries.' },
  {
    run: "sed -i 's/size > 1024/size >= 1024/' sizes.py && git diff",
    thought: 'Exactly one of a unit stays in the unit below. The comparison must include 1024.',
  },
  { run: TRY, thought: 'Try the same sizes again.' },
  { say: 'size_label now moves to the next unit at exactly 1024.', thought: 'All five sizes read as required.' },
];

/** No tokenizer is at hand, so four bytes count as a token, and all of the request before counts as cached. */
const tokensIn = (text = '') => Math.ceil(Buffer.byteLength(text) / 4);

const server = await startModelServer((heard) => {
  const move = MOVES[heard.index] as Move;
  const usage = {
    input_tokens: tokensIn(heard.text),
    input_tokens_details: { cached_tokens: tokensIn(server.heard[heard.index - 1]?.text) },
    output_tokens: tokensIn(JSON.stringify(move)),
    output_tokens_details: { reasoning_tokens: tokensIn(move.thought) },
  };
  return play(heard, move, {
    model: MODEL,
    usage: { ...usage, total_tokens: usage.input_tokens + usage.output_tokens },
  });
});
const flags = `--agent codex --model ${MODEL} --origin scripted --base-url ${server.url} --approach single
  --price 2,8,0.2 --allow-paid --max-usd 1`;
const words = ['run', 'file-size-label', ...flags.split(/\s+/), ...process.argv.slice(2)];
const { code, stdout, stderr } = await patchdesk(words, { cwd: process.cwd() });
await server.close();
console.log(stderr + stdout);
process.exitCode = code ?? 1;
