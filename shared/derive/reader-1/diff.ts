const HEADER = /^(diff --git |--- .*\n\+\+\+ |@@ .*@@)/m;

export function isDiff(text: string): boolean {
  return HEADER.exec(text.trimStart())?.index === 0;
}

export function holdsDiff(text: string): boolean {
  return /^--- .*\n\+\+\+ .*\n@@/m.test(text);
}

/** Models miscount the lines of a hunk. The counts say nothing that the lines do not, so they are made again. */
export function recountHunks(diff: string): string {
  const hunk = /^@@(?: -(\d+))?.*@@.*\n((?:(?!--- .*\n\+\+\+ )(?:[ +\\-].*)?\n)*)/gm;
  return `${diff.trimEnd()}\n`.replace(hunk, (_, start = '1', body: string) => {
    const lines = body
      .replace(/\n+$/, '')
      .split('\n')
      .map((line) => line || ' ');
    const count = (mark: string): number => lines.filter((line) => line[0] === ' ' || line[0] === mark).length;
    return `@@ -${start},${count('-')} +${start},${count('+')} @@\n${lines.join('\n')}\n`;
  });
}
