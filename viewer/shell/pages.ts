import { PdStartPage } from '../pages/start/pd-start-page.ts';
import type { Page } from '../ui/view.ts';

export interface PageEntry {
  title: string;
  /** The page whose link in the header stands for this one. */
  under?: string;
  load(): Promise<new () => Page>;
}

/** Every page by the first part of its path. All but the first load when they are first shown. */
export const PAGES = new Map<string, PageEntry>([
  ['', { title: 'Start', load: async () => PdStartPage }],
  ['runs', { title: 'Runs', load: async () => (await import('../pages/runs/pd-runs-page.ts')).PdRunsPage }],
  ['run', { title: 'Run', under: 'runs', load: async () => (await import('../pages/run/pd-run-page.ts')).PdRunPage }],
  [
    'changes',
    { title: 'Changes', load: async () => (await import('../pages/change/pd-changes-page.ts')).PdChangesPage },
  ],
  [
    'change',
    {
      title: 'Change',
      under: 'changes',
      load: async () => (await import('../pages/change/pd-change-page.ts')).PdChangePage,
    },
  ],
  ['tasks', { title: 'Tasks', load: async () => (await import('../pages/task/pd-tasks-page.ts')).PdTasksPage }],
  [
    'task',
    { title: 'Task', under: 'tasks', load: async () => (await import('../pages/task/pd-task-page.ts')).PdTaskPage },
  ],
  [
    'compare',
    { title: 'Compare', load: async () => (await import('../pages/compare/pd-compare-page.ts')).PdComparePage },
  ],
  ['verify', { title: 'Verify', load: async () => (await import('../pages/verify/pd-verify-page.ts')).PdVerifyPage }],
  ['guide', { title: 'Guide', load: async () => (await import('../pages/guide/pd-guide-page.ts')).PdGuidePage }],
  ['try', { title: 'Try a repair', load: async () => (await import('../pages/try/pd-try-page.ts')).PdTryPage }],
]);
