import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageInput } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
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
  langs: [],
  engine: createJavaScriptRegexEngine(),
});

/** The coloured stretches of each line of source. `lang` is the grammar's own name. */
export async function tokenize(source: string, lang: string, grammar: LanguageInput): Promise<Token[][]> {
  await highlighter.loadLanguage(grammar);
  const lines = highlighter.codeToTokensBase(source, { lang, theme: 'classes', tokenizeMaxLineLength: 500 });
  return lines.map((tokens) => {
    let end = 0;
    return tokens.flatMap(({ content, color }) => {
      end += content.length;
      const kind = /--(token-[a-z]+)/.exec(color ?? '')?.[1];
      return kind ? [{ start: end - content.length, end, kind }] : [];
    });
  });
}
