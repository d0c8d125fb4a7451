import { html, type TemplateResult } from 'lit';
import { excerpt, UNSEEN } from '../../shared/text.ts';

const AT_UNSEEN = new RegExp(`(${UNSEEN.source})`);

/**
 * Text from evidence, for a page. Each character that could hide or reorder its neighbours is replaced by its
 * code point, and text past `limit` is left out and counted.
 */
export function visible(text: string, limit = 2000): string | (string | TemplateResult)[] {
  const shown = excerpt(text, limit);
  if (!AT_UNSEEN.test(shown)) return shown;
  return shown.split(AT_UNSEEN).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    return html`<span class="unseen" title="An invisible or direction-changing character">U+${code}</span>`;
  });
}
