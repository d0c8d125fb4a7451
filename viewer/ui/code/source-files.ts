import { html, type TemplateResult } from 'lit';
import type { Files } from '../../../shared/formats/common.ts';
import './pd-source.ts';

/** A project's files, the editable ones first. `at` is the line that a link points to. */
export function sourceFiles(
  files: Files,
  editable: string[],
  at?: { file: string | null; line: number },
): TemplateResult[] {
  const rank = (path: string): number => (editable.includes(path) ? 0 : 1);
  return Object.entries(files)
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(
      ([path, text]) =>
        html`<pd-source .path=${path} .text=${text} .editable=${editable.includes(path)} .line=${(at?.file === path && at.line) || 0}></pd-source>`,
    );
}
