import type { Command } from 'commander';

type Load = () => Promise<{ register(program: Command): void }>;

/** The commands, under their headings in the help. Only the one that is asked for is loaded. */
export const GROUPS: Record<string, Record<string, Load>> = {
  'Start here:': {
    demo: () => import('./commands/demo.ts'),
    doctor: () => import('./commands/doctor.ts'),
  },
  'Gate a change:': {
    check: () => import('./commands/check.ts'),
    setup: () => import('./commands/setup.ts'),
    hook: () => import('./commands/hook.ts'),
    mcp: () => import('./commands/mcp.ts'),
  },
  'Tasks:': {
    tasks: () => import('./commands/tasks.ts'),
    show: () => import('./commands/show.ts'),
    init: () => import('./commands/init.ts'),
    import: () => import('./commands/import.ts'),
    image: () => import('./commands/image.ts'),
    validate: () => import('./commands/validate.ts'),
  },
  'Repairs:': {
    run: () => import('./commands/run.ts'),
    resume: () => import('./commands/resume.ts'),
    budget: () => import('./commands/budget.ts'),
    status: () => import('./commands/status.ts'),
    export: () => import('./commands/export.ts'),
    report: () => import('./commands/report.ts'),
    compare: () => import('./commands/compare.ts'),
    worker: () => import('./commands/worker.ts'),
  },
  'Evidence:': {
    publish: () => import('./commands/publish.ts'),
    disclose: () => import('./commands/disclose.ts'),
    retract: () => import('./commands/retract.ts'),
    verify: () => import('./commands/verify.ts'),
    replay: () => import('./commands/replay.ts'),
    site: () => import('./commands/site.ts'),
    serve: () => import('./commands/serve.ts'),
  },
};
