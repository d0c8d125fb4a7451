import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { scripted, streamed } from '../support/agent.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { hasSuites } from '../support/suites.ts';
import { sumTasks } from '../support/sum-tasks.ts';
import { type Figure, median, notMeasured, rounded } from './figure.ts';

const CALLS = 200;
const REPLY_WORDS = 60;
const OUTPUT_WORDS = 150;

/** Each step adds a reply and a command's output, and prints how many milliseconds its call took. */
const programOf = (isStreamed: boolean) => `
messages, times = [{'role': 'user', 'content': request}], []
for step in range(${CALLS}):
    body = json.dumps({'messages': messages, 'stream': ${isStreamed ? 'True' : 'False'}})
    connection = http.client.HTTPConnection(address.netloc)
    began = time.perf_counter()
    connection.request('POST', address.path + '/chat/completions', body)
    connection.getresponse().read()
    times.append(round(1000 * (time.perf_counter() - began), 2))
    messages.append({'role': 'assistant', 'content': ''.join('say%d-%d ' % (step, word) for word in range(${REPLY_WORDS}))})
    messages.append({'role': 'user', 'content': ''.join('out%d-%d\\n' % (step, word) for word in range(${OUTPUT_WORDS}))})
write('return a + b')
print(times)`;

async function measure(isStreamed: boolean): Promise<Figure[]> {
  const server = await startModelServer(({ index }) => {
    const words = Array.from({ length: REPLY_WORDS }, (_, word) => `say${index}-${word} `);
    return isStreamed ? streamed(words.map((content) => ({ content }))) : words.join('');
  });
  const cwd = scratch(sumTasks(1));
  const { agent, agentImage } = scripted(programOf(isStreamed));
  const flags = ['--model', 'test-model', '--base-url', server.url, '--price', '1,2', '--allow-paid', '--max-usd', '9'];
  const { code, stderr } = await patchdesk(
    ['run', 'tasks', '--agent', agent, '--agent-image', agentImage, ...flags, '--sandbox', 'wasm'],
    { cwd },
  );
  if (code !== 0) throw new Error(stderr);
  const bodies = server.heard.map(({ text }) => text);
  const direct = await timeDirectly(server.url, bodies);
  await server.close();
  await patchdesk(['publish'], { cwd });
  const catalog = await openCatalog(workspaceAt({}, cwd));
  const [listed] = catalog.runs;
  const run = listed && (await catalog.readRun(listed));
  const through: number[] = JSON.parse(run?.attempts[0]?.exchange?.trajectory?.log ?? '');
  const added = median(through) - median(direct);
  const folder = join(cwd, 'evidence', listed?.bundle ?? '');
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  const conversation = Buffer.byteLength(bodies.at(-1) ?? '');
  const kind = isStreamed ? 'streamed' : 'whole';
  return [
    {
      measure: `What the relay and the meter add to an agent's call, ${kind} (median of ${bodies.length})`,
      value: `${rounded(added)} ms`,
      target: { text: 'under 20 ms', met: added < 20, reason: 'each call is flushed to disk twice' },
    },
    {
      measure: `That run's bundle, against its final conversation of ${rounded(conversation / 1000)} KB`,
      value: `${rounded(bytes / conversation)} times`,
      target: { text: 'under 3 times', met: bytes < 3 * conversation },
    },
  ];
}

async function timeDirectly(url: string, bodies: string[]): Promise<number[]> {
  const times: number[] = [];
  for (const body of bodies) {
    const startedAt = performance.now();
    await (await fetch(`${url}/chat/completions`, { method: 'POST', body })).text();
    times.push(performance.now() - startedAt);
  }
  return times;
}

export async function measureAgent(): Promise<Figure[]> {
  if (!hasSuites) return [notMeasured("An agent's calls", 'it needs Docker and the image of the suites')];
  return [...(await measure(false)), ...(await measure(true))];
}
