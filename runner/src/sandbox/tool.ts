import { readFileSync } from 'node:fs';
import type { Files } from '../../../shared/formats/common.ts';
import { formatText } from '../../../shared/judge/values/format.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';
import { orNull } from '../../../shared/judge/values/value.ts';
import { excerpt } from '../../../shared/text.ts';
import { installedPath } from '../system/installation.ts';
import { callsOf, type Sandbox, SandboxError } from './sandbox.ts';

export interface ToolCall {
  /** A file in `python/tools/`, without its ending. */
  module: string;
  name: string;
  argument: unknown;
  image?: string;
  seconds?: number;
}

const PACKAGE = '_patchdesk_tools';
const packages = new Map<string, Files>();

/** Returns a tool's file, and those of the siblings that it imports. */
function packageOf(module: string): Files {
  const known = packages.get(module);
  if (known) return known;
  const source = readFileSync(installedPath('python', 'tools', `${module}.py`), 'utf8');
  const files: Files = { [`${PACKAGE}/__init__.py`]: '', [`${PACKAGE}/${module}.py`]: source };
  packages.set(module, files);
  for (const [, sibling = ''] of source.matchAll(/^from \.(\w+) import/gm)) Object.assign(files, packageOf(sibling));
  return files;
}

/** Calls one of our Python functions, JSON in and JSON out. It runs in the sandbox, so the host needs no Python. */
export async function callTool(
  sandbox: Sandbox,
  { module, name, argument, image, seconds = 30 }: ToolCall,
): Promise<unknown> {
  const input = {
    setup: [`import json\nfrom ${PACKAGE}.${module} import ${name} as tool`],
    call: `json.dumps(tool(json.loads(${formatText(JSON.stringify(argument))})))`,
    watch: [],
    freeSleep: true,
  };
  await callsOf(sandbox).prepare(image);
  const [observation] = await callsOf(sandbox).execute({
    files: packageOf(module),
    limits: { seconds, memory_mb: 256 },
    image,
    checks: [{ input, script: { exchange: [] } }],
  });
  const end = observation?.end;
  const result = end?.kind === 'returned' ? orNull(() => parseValue(end.value)) : null;
  if (result?.kind === 'str') return JSON.parse(result.value);
  const reason = end?.kind === 'fault' ? end.fault : 'tool-failed';
  throw new SandboxError(reason, `The sandbox could not run ${module}.${name}: ${excerpt(JSON.stringify(end), 500)}`);
}
