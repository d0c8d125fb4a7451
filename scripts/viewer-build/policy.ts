/** A static host sends no headers of ours, so the policy is a meta element, placed before all that it governs. */
export function withPolicy(html: string, allowed: Record<string, string>): string {
  const directives = { 'default-src': "'none'", 'base-uri': "'none'", 'form-action': "'none'", ...allowed };
  const policy = Object.entries(directives).map((directive) => directive.join(' '));
  const charset = '<meta charset="utf-8">';
  return html.replace(
    charset,
    `${charset}\n    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">`,
  );
}
