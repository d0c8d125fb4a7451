import { createCssVariablesTheme, createHighlighterCoreSync } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import python from 'shiki/langs/python.mjs';
import type { Span } from '../pd-text.ts';

export interface Token extends Span {
  /** The class that colours it. */
  kind: string;
}

// The theme's colours are names of custom properties. They become classes, as the page's policy allows no inline style.
const theme = createCssVariablesTheme({ name: 'classes', variablePrefix: '--' });

// The JavaScript engine needs no WebAssembly, which the policy forbids too.
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [python],
  engine: createJavaScriptRegexEngine(),
});

/** The coloured stretches of each line of Python source. */
export function tokenize(source: string): Token[][] {
  const lines = highlighter.codeToTokensBase(source, { lang: 'python', theme: 'classes', tokenizeMaxLineLength: 500 });
  return lines.map((tokens) => {
    let end = 0;
    return tokens.flatMap(({ content, color }) => {
      end += content.length;
      const kind = /--(token-[a-z]+)/.exec(color ?? '')?.[1];
      return kind ? [{ start: end - content.length, end, kind }] : [];
    });
  });
}
