import type { Ending } from '../../../../shared/formats/observation.ts';
import { reportedGap } from '../messages.ts';

/** Standard modules that Python on Linux has and Pyodide's build leaves out, and that other standard modules import. */
const ABSENT_MODULES = '_hashlib _multiprocessing _posixshmem _tkinter curses dbm grp pwd pydoc_data readline resource';

/** The gaps that show only as an error. python/wasm/differences.py reports the others as they are met. */
const ERRORS: { type: RegExp; message: RegExp; lacks: string }[] = [
  { type: /^OSError$/, message: /^\[Errno (52|138)\]/, lacks: 'system call for this' },
  { type: /^OSError$/, message: /^dlopen\(\) error/, lacks: 'shared libraries' },
  { type: /^(Import|ModuleNotFound)Error$/, message: /sem_open|_multiprocessing/, lacks: 'processes' },
  { type: /^ValueError$/, message: /^unsupported hash type/, lacks: 'OpenSSL' },
  { type: /^NotImplementedError$/, message: /SSL|TLS|Pyodide|multiprocessing/, lacks: 'support for this call' },
  { type: /^UnsupportedOperation$/, message: /unsupported on this system$/, lacks: 'system call for this' },
  { type: /^RuntimeError$/, message: /^ffi_prep_closure failed/, lacks: 'callbacks from C' },
  { type: /^RecursionError$/, message: /^Stack overflow/, lacks: 'stack deep enough' },
  {
    type: /^(Overflow|Value|Index)Error$/,
    message: /C (ssize_t|long)$|index-sized integer|<= sys\.maxsize|len\(\) too large/,
    lacks: '64-bit sizes',
  },
  ...ABSENT_MODULES.split(' ').map((name) => ({
    type: /^ModuleNotFoundError$/,
    message: new RegExp(`^No module named '${name}'`),
    lacks: `module ${name}`,
  })),
];

function toGap(lacks: string): Ending {
  return { kind: 'fault', fault: 'harness', detail: `The wasm sandbox has no ${lacks}. Use --sandbox docker.` };
}

/** Turns an ending into a sandbox fault if its cause is a feature of ordinary Python that Pyodide lacks. */
export function faultIfUnsupported(end: Ending): Ending {
  if (end.kind !== 'raised') return end;
  const known = ERRORS.find(({ type, message }) => type.test(end.types[0] ?? '') && message.test(end.message));
  const lacks = reportedGap(end) ?? known?.lacks;
  return lacks ? toGap(lacks) : end;
}
