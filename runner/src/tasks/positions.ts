import { createRequire } from 'node:module';
import type * as Toml from 'toml-eslint-parser';

export type FieldPath = PropertyKey[];
type Node = Toml.AST.TOMLTable | Toml.AST.TOMLKeyValue;

/** Parses valid TOML. The returned function finds the table or assignment at exactly a path. */
export function locateFields(text: string): (path: FieldPath) => Node | undefined {
  // Most commands need no positions, so this larger parser loads on first use.
  const { parseTOML, getStaticTOMLValue }: typeof Toml = createRequire(import.meta.url)('toml-eslint-parser');
  const nodes = new Map<string, Node>();
  // A space in place of the byte order mark keeps every offset.
  for (const node of parseTOML(text.replace(/^\ufeff/, ' '), { tomlVersion: '1.1' }).body[0].body) {
    const table = node.type === 'TOMLTable' ? node.resolvedKey : [];
    if (node.type === 'TOMLTable') nodes.set(JSON.stringify(table), node);
    for (const field of node.type === 'TOMLTable' ? node.body : [node]) {
      nodes.set(JSON.stringify([...table, ...getStaticTOMLValue(field.key)]), field);
    }
  }
  return (path) => nodes.get(JSON.stringify(path));
}
