/** Where an agent keeps a project's hooks, and what it calls them. */
export interface HookedAgent {
  title: string;
  file: string;
  stopEvent: string;
  /** How many of its unit of time make a second. */
  perSecond: number;
  /** What the person must still do. */
  advice: string;
}

export const AGENTS = {
  'claude-code': {
    title: 'Claude Code',
    file: '.claude/settings.json',
    stopEvent: 'Stop',
    perSecond: 1,
    advice: 'It holds from the next session on.',
  },
  codex: {
    title: 'Codex',
    file: '.codex/hooks.json',
    stopEvent: 'Stop',
    perSecond: 1,
    advice: 'Codex skips a hook until you trust it: start Codex here, and open /hooks.',
  },
  gemini: {
    title: 'Gemini CLI',
    file: '.gemini/settings.json',
    stopEvent: 'AfterAgent',
    perSecond: 1000,
    advice: 'It holds from the next session on, in a folder that Gemini CLI trusts.',
  },
} satisfies Record<string, HookedAgent>;
