import { splitPatch } from '../../../../shared/judge/suite/patch.ts';

const MANIFEST = /^(setup\.(cfg|py)|pyproject\.toml)$/;
const LIST = /^\s*(install_requires|dependencies)\s*=/i;
const OTHER_SETTING = /^\s*[\w-]+\s*=(?!=)|^\[/;
const REQUIREMENT = /^\+\s+(["']?)([A-Za-z][\w.-]*(?:\[[\w,-]+\])?\s*(?:[<>=~!]=?[^#]*?|;[^#]*?)?)\1,?\s*(?:#.*)?$/;

/** The requirements that a patch adds to a Python project's own list. The harness would fetch them after the patch. */
export function addedRequirements(patch: string): string[] {
  const manifests = splitPatch(patch).filter(({ to = '' }) => MANIFEST.test(to));
  return manifests.flatMap(({ text }) => text.split(/^@@ .*? @@/m).slice(1)).flatMap(addedIn);
}

/** A hunk's header ends with the last line above it that is not indented, which may be the list's name. */
function addedIn(hunk: string): string[] {
  const added: string[] = [];
  let isInList = false;
  for (const line of hunk.split(/\r?\n/)) {
    const text = line.slice(1);
    const requirement = isInList && !OTHER_SETTING.test(text) && REQUIREMENT.exec(line)?.[2];
    if (requirement) added.push(requirement.trim());
    else if (OTHER_SETTING.test(text) || /^\s*[\])]/.test(text)) isInList = LIST.test(text);
  }
  return added;
}
