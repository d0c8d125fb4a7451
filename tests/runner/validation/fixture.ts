import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { scratch } from '../../support/cli.ts';

export const START = 'def fee(total):\n    return 0 if total > 50 else 5\n';
export const REFERENCE = 'def fee(total):\n    return 0 if total >= 50 else 5\n';

export function check(id: string, call: string, returns: string, more: object = {}) {
  return { id, covers: ['fee'], call, returns, ...more };
}

export const EXAMPLE = check('small', 'fee(10)', '5', { public: true });
export const CHECKS = [
  EXAMPLE,
  check('threshold', 'fee(50)', '0'),
  check('below', 'fee(49)', '5'),
  check('large', 'fee(90)', '0'),
];

export interface Changes {
  /** Fields of task.toml. */
  fields?: object;
  /** Files to add or replace; `null` leaves one out. */
  files?: Record<string, string | null>;
}

/** The folder of a small valid task, with some changes. */
export function taskFolder({ fields = {}, files = {} }: Changes = {}, id = 'fee') {
  const definition = {
    title: 'An order of 50 is charged for delivery',
    request: 'Make delivery free from 50.',
    editable: ['shop.py'],
    setup: 'from shop import *',
    requirements: { fee: 'Delivery is free from 50, and 5 below that.' },
    checks: CHECKS,
    ...fields,
  };
  const all = {
    'task.toml': stringify(definition),
    'start/shop.py': START,
    'reference/shop.py': REFERENCE,
    'near-miss/too-early/shop.py': REFERENCE.replace('50', '49'),
    ...files,
  };
  const kept = Object.entries(all).flatMap(([path, text]) => (text === null ? [] : [[`${id}/${path}`, text]]));
  return join(scratch(Object.fromEntries(kept)), id);
}
