/** It may stand after the `cd` into a monorepo's package. */
const EXPORT = /^(?:cd [^&]+ && )?(export(?: \w+=(?:"[^"]*"|'[^']*'|[^\s"';&|])*)+)$/;

/** The line that sets variables, if an install step does nothing else. They hold for later steps and for the tests. */
export function exportIn(step: string): string | undefined {
  return EXPORT.exec(step.trim())?.[1];
}
