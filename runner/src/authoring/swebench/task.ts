import { excerpt, toPlainText } from '../../../../shared/text.ts';
import { TASK_FORMAT } from '../../tasks/file.ts';
import { formatString, toLines } from '../toml.ts';
import type { Instance } from './instances.ts';
import type { Plan } from './plan.ts';

/** What the user gives in place of the repository's address and the benchmark's image. */
export interface Replacements {
  repository?: string;
  image?: string;
}

/** The files of an instance's task folder, by name. Nothing is cloned or pulled to make them. */
export function toTaskFiles(instance: Instance, plan: Plan, { repository, image }: Replacements): [string, string][] {
  const { command, runner, install, whole } = plan;
  const base = image ?? instance.image ?? imageOf(instance);
  const request = toPlainText(instance.problem_statement).trim();
  const title =
    excerpt(request.split('\n')[0] ?? '', 150)
      .replace(/\p{C}/gu, ' ')
      .trim() || instance.instance_id;
  const list = (name: string, ids: string[]): string[] => [
    `${name} = [`,
    ...ids.map((id) => `  ${formatString(id)},`),
    ']',
  ];
  const toml = [
    ...toLines({ format: TASK_FORMAT, title, request, tags: ['swebench', instance.repo] }),
    '\n[project]',
    ...toLines({ repository: repository ?? `https://github.com/${instance.repo}`, commit: instance.base_commit }),
    '\n[environment]',
    ...toLines(install.length > 0 ? { base, install } : { image: base }),
    '\n[suite]',
    ...toLines({ command, runner }),
    ...list('fail_to_pass', instance.FAIL_TO_PASS),
    ...list('pass_to_pass', instance.PASS_TO_PASS),
    ...(whole ? ['\n[suite.whole]', ...toLines(whole)] : []),
  ];
  const files: [string, string][] = [
    ['task.toml', `${toml.join('\n')}\n`],
    ['reference.patch', instance.patch],
    ['tests.patch', instance.test_patch],
  ];
  return files.filter(([, text]) => text.trim());
}

/** The registry allows no double underscore, so the benchmark writes `_1776_` for it. */
function imageOf({ instance_id }: Instance): string {
  return `swebench/sweb.eval.x86_64.${instance_id.toLowerCase().replaceAll('__', '_1776_')}:latest`;
}
