import * as z from 'zod';
import { Described, type Outliner } from '../../../shared/derive/answer/outline.ts';
import type { Task } from '../../../shared/formats/task.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { callTool } from '../sandbox/tool.ts';

export function outlinerOf({ terms: { image } }: Task, sandbox: Sandbox): Outliner {
  return async (sources) => {
    if (sources.length === 0) return [];
    const answer = await callTool(sandbox, { module: 'outline', name: 'outline', argument: sources, image });
    const described = z.array(Described).length(sources.length).parse(answer);
    return described.map((each, index) => ({ ...each, text: sources[index] ?? '' }));
  };
}
