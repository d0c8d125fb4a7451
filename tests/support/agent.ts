import { execFileSync } from 'node:child_process';
import { cpSync, realpathSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quote } from '../../runner/src/environments/command.ts';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { scratch } from './cli.ts';
import type { Response } from './model-server.ts';
import { SUITE_IMAGE } from './suites.ts';

const PRELUDE = `
import http.client, json, os, re, subprocess, sys, time, urllib.parse
request = open(os.environ['PATCHDESK_REQUEST']).read()
address = urllib.parse.urlparse(os.environ['OPENAI_BASE_URL'])
def send(body, path='/chat/completions', method='POST'):
    connection = http.client.HTTPConnection(address.netloc)
    connection.request(method, address.path + path, body and json.dumps(body))
    response = connection.getresponse()
    return response.status, response.read().decode()
def say(text, **fields):
    return send({'model': 'other', 'messages': [{'role': 'user', 'content': text}], **fields})
def write(body):
    open('sums.py', 'w').write('def add(a, b):\\n    %s\\n' % body)
`;

/** The flags of an agent that is this Python program. */
export function scripted(program: string) {
  return { agent: `python -c ${quote(PRELUDE + program)}`, agentImage: SUITE_IMAGE, approach: 'single' as const };
}

/** Runs the shell block of each reply, and reports what it printed, until a reply has none. */
export const SHELL_LOOP = `
messages = [{'role': 'system', 'content': 'Use bash.'}, {'role': 'user', 'content': request}]
while True:
    status, text = send({'messages': messages})
    if status != 200: sys.exit(1)
    messages.append(json.loads(text)['choices'][0]['message'])
    block = re.search(r'\`\`\`bash\\n(.*)\\n\`\`\`', messages[-1]['content'], re.S)
    if not block: break
    messages.append({'role': 'user', 'content': subprocess.getoutput(block[1])})
`;

export const bash = (command: string) => `Next:\n\`\`\`bash\n${command}\n\`\`\``;

export const event = (fields: object) => `data: ${JSON.stringify({ id: 'c-1', model: 'test-model', ...fields })}\n\n`;

/** A streamed reply of these deltas, with its usage in an event of its own. */
export function streamed(deltas: object[], finish = 'stop'): Response {
  return (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const delta of deltas) response.write(event({ choices: [{ index: 0, delta, finish_reason: null }] }));
    response.write(event({ choices: [{ index: 0, delta: {}, finish_reason: finish }] }));
    response.write(event({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } }));
    response.end('data: [DONE]\n\n');
  };
}

/** The deltas of one tool call, whose arguments come in two pieces. */
export function toolCall(id: string, name: string, input: object) {
  const text = JSON.stringify(input);
  return [
    {
      role: 'assistant',
      tool_calls: [{ index: 0, id, type: 'function', function: { name, arguments: text.slice(0, 7) } }],
    },
    { tool_calls: [{ index: 0, function: { arguments: text.slice(7) } }] },
  ];
}

/** The suites' image with this machine's Node and npm, in which a preset that needs them can be installed. */
export async function nodeImage() {
  const tag = `patchdesk-test-agent-node:${process.versions.node}`;
  if ((await whyNoDocker(tag)) === null) return tag;
  const folder = scratch({ Dockerfile: `FROM ${SUITE_IMAGE}\nCOPY root /\nENV PATH=/opt/node/bin:$PATH\n` });
  const copy = (from: string, to: string) =>
    cpSync(from, join(folder, 'root', to), { recursive: true, dereference: true });
  copy(process.execPath, 'opt/node/bin/node');
  const npm = realpathSync(execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim());
  copy(join(npm, '../..'), 'opt/node/npm');
  symlinkSync('../npm/bin/npm-cli.js', join(folder, 'root/opt/node/bin/npm'));
  const libraries = execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).match(
    /\S*lib(stdc\+\+|gcc_s)\S*(?= \()/g,
  );
  for (const path of libraries ?? []) copy(path, `usr/lib/${basename(path)}`);
  execFileSync('docker', ['build', '--quiet', '--tag', tag, folder], { stdio: 'pipe' });
  return tag;
}
