import type { Execution } from '../../formats/result.ts';
import type { Policy } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import { FEEDBACK_LIMIT, toFeedback as ofChecks } from '../wording/feedback.ts';
import { cut } from './files.ts';

const NAMED_TESTS = 20;
const WORD = /[\p{L}\p{N}_]+/gu;

/** The feedback on checks, and for a suite the tests that the repair broke. */
export function toFeedback(task: Task, execution: Execution, mode: Policy['feedback']): string {
  const broken = execution.suite?.findings.regressed ?? [];
  const names = mode === 'counts' ? [] : publicNames(task, broken).slice(0, NAMED_TESTS);
  const list = names.length > 0 ? ` Among them:${names.map((name) => `\n- ${cut(name, 200)}`).join('')}` : '';
  const ofSuite =
    broken.length > 0 ? `\n\nTests that passed before that repair, and fail with it: ${broken.length}.${list}` : '';
  return cut(ofChecks(task, execution, mode) + ofSuite, FEEDBACK_LIMIT - 1);
}

/** A hidden test's name may describe it, and a parameter may be a hidden value. Neither is passed on. */
function publicNames({ hidden }: Task, ids: string[]): string[] {
  const patch = hidden?.suite?.testsPatch;
  if (!patch) return ids;
  const added = new Set(
    patch
      .match(/^\+(?!\+\+ ).*/gm)
      ?.join('\n')
      .match(WORD),
  );
  const newFiles = [...patch.matchAll(/^--- \/dev\/null\n\+\+\+ "?b\/([^\t\n"]+)/gm)].map(([, path]) => `${path}::`);
  const isPublic = (id: string): boolean =>
    !newFiles.some((start) => id.startsWith(start)) &&
    !id
      .replace(/^.*?::/, '')
      .match(WORD)
      ?.some((word) => added.has(word));
  return [...new Set(ids.map((id) => id.replace(/\[.*/s, '')))].filter(isPublic);
}
