import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { codeOf, InputError } from './errors.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

/** Git refused. The message is its own. */
export class GitError extends InputError {}

/** Inside a hook these point at the user's own index and objects, which no command of ours may write. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|PREFIX)$/;

/** Runs git in a folder, and returns its standard output. */
export async function git(folder: string, args: string[], { input, env }: GitOptions = {}): Promise<Buffer> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name)));
  const child = spawn('git', ['-C', folder, ...args], {
    env: { ...inherited, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...env },
  });
  // Git may refuse before it has read its input, and then says why.
  child.stdin.on('error', () => {}).end(input);
  const [output, complaint, [code]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]).catch((error) => {
    throw codeOf(error) === 'ENOENT' ? new InputError('git is not on the PATH. Install it.') : error;
  });
  if (code !== 0) throw new GitError(complaint.replace(/^(fatal|error): /gm, '').trim());
  return output;
}

export async function gitText(folder: string, args: string[], options?: GitOptions): Promise<string> {
  return (await git(folder, args, options)).toString().trimEnd();
}

/** For `.catch`, where git's refusal is an answer, such as "no such commit". */
export function ifRefused<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof GitError) return answer;
    throw error;
  };
}
