import type { Command } from 'commander';
import { plural } from '../../../../shared/text.ts';
import { resolveTasks, shippedTasks } from '../../tasks/resolve.ts';
import { print, printJson } from '../output.ts';
import { formatTable } from '../print/table.ts';

export function register(program: Command): void {
  program
    .command('tasks')
    .description('list the shipped tasks, or those in folders')
    .argument('[task...]', "a shipped task's id, a task folder, or a folder of task folders")
    .option('--tag <name>', 'only tasks with this tag')
    .option('--json', 'print one JSON value')
    .addHelpText('after', '\nExample:\n  patchdesk tasks --tag api')
    .action(listTasks);
}

async function listTasks(names: string[], options: { tag?: string; json?: boolean }): Promise<void> {
  const loaded = await (names.length > 0 ? resolveTasks(names) : shippedTasks());
  const tasks = loaded
    .filter(({ task }) => options.tag === undefined || task.tags.includes(options.tag))
    .map(({ task: { id, terms, tags, contract }, reference, nearMisses, patches }) => ({
      id,
      title: terms.title,
      tags,
      contract,
      checks: terms.outline.length,
      public: terms.examples.length,
      reference: reference !== null || patches?.reference !== undefined,
      suite: terms.suite?.command,
      nearMisses: Object.keys(patches?.nearMisses ?? nearMisses).length,
    }));
  if (options.json) return printJson({ tasks });
  print(
    formatTable([
      ['task', 'checks', 'tags', 'title'],
      ...tasks.map((t) => [
        t.id,
        t.suite ? `suite${t.checks ? ` + ${t.checks}` : ''}` : t.checks,
        t.tags.join(' '),
        t.title,
      ]),
    ]),
  );
  print(`\n${plural(tasks.length, 'task')}`);
}
