import { join } from 'node:path';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { scratch } from './cli.ts';

export const TOY_TOML = `title = "Totals are too small"
request = "Make total add every amount."
editable = ["money.py"]
function = "total"
setup = "from money import *"

[requirements]
sum = "Return the sum."

[[checks]]
id = "empty"
covers = ["sum"]
public = true
call = "total([])"
returns = "0"

[[checks]]
id = "three"
covers = ["sum"]
call = "total([1, 2, 3])"
returns = "6"
`;
export const TOY_START = 'import math\n\nZERO = 0\n\n\ndef total(amounts):\n    return ZERO + sum(amounts[1:])\n';
export const TOY_FIXED = TOY_START.replace('amounts[1:]', 'amounts');

/** The folder of a two-check task, with any of its files replaced. */
export function toyFolder(files: Record<string, string | Uint8Array> = {}, name = 'toy') {
  const all = { 'task.toml': TOY_TOML, 'start/money.py': TOY_START, ...files };
  return join(scratch(Object.fromEntries(Object.entries(all).map(([path, data]) => [`${name}/${path}`, data]))), name);
}

export async function toyTask(files: Record<string, string | Uint8Array> = {}) {
  return (await loadTask(toyFolder(files))).task;
}
