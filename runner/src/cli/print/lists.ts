const SHOWN_ITEMS = 20;

export function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, '  ');
}

export function formatList([label, items]: [string, string[]]): string {
  if (items.length === 0) return `${label}: none`;
  const more = items.length > SHOWN_ITEMS ? [`and ${items.length - SHOWN_ITEMS} more; --json lists all`] : [];
  return `${label} (${items.length}):\n${indent([...items.slice(0, SHOWN_ITEMS), ...more].join('\n'))}`;
}
