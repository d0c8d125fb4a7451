import type { Ending } from '../../../../shared/formats/observation.ts';

/** Standard modules that Python on Linux has and Pyodide's build leaves out. */
const ABSENT_MODULES = '_hashlib _multiprocessing _posixshmem curses dbm grp pwd readline resource syslog';

const GAPS: { type: string; message: RegExp; lacks: string }[] = [
  { type: 'RuntimeError', message: /^can't start new thread/, lacks: 'threads' },
  { type: 'ZoneInfoNotFoundError', message: /^/, lacks: 'time-zone data' },
  { type: 'ModuleNotFoundError', message: /^No module named 'tzdata'/, lacks: 'time-zone data' },
  { type: 'AttributeError', message: /^module 'hashlib' has no attribute '(pbkdf2_hmac|scrypt)'/, lacks: 'OpenSSL' },
  { type: 'ImportError', message: /^cannot import name '(pbkdf2_hmac|scrypt)' from 'hashlib'/, lacks: 'OpenSSL' },
  { type: 'AttributeError', message: /^module 'signal' has no attribute '(alarm|setitimer)'/, lacks: 'alarms' },
  ...ABSENT_MODULES.split(' ').map((name) => ({
    type: 'ModuleNotFoundError',
    message: new RegExp(`^No module named '${name}'`),
    lacks: `module ${name}`,
  })),
];

/** Turns an error into a sandbox fault if its cause is a feature of ordinary Python that Pyodide lacks. */
export function faultIfUnsupported(end: Ending): Ending {
  if (end.kind !== 'raised') return end;
  const gap = GAPS.find(({ type, message }) => end.types[0] === type && message.test(end.message));
  if (!gap) return end;
  return { kind: 'fault', fault: 'harness', detail: `The wasm sandbox has no ${gap.lacks}. Use --sandbox docker.` };
}
