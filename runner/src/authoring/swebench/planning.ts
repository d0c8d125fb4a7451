import { splitPatch } from '../../../../shared/judge/suite/patch.ts';
import { excerpt } from '../../../../shared/text.ts';
import type { Instance } from './instances.ts';
import { planOther } from './others.ts';
import type { Plan } from './plan.ts';
import { planPython } from './python.ts';
import { readScript } from './script.ts';

const PYTHON_PARSERS = [
  ...['astroid', 'astropy', 'django', 'flask', 'marshmallow', 'matplotlib', 'pvlib', 'pydicom', 'pylint', 'pytest'],
  ...['pytest_options', 'pytest_v2', 'pyvista', 'requests', 'scikit', 'seaborn', 'sphinx', 'sqlfluff', 'sympy'],
  'xarray',
];

/** The plan, or why the instance has to be left out. */
export function planOf(instance: Instance): Plan | { leftOut: string } {
  const parser = instance.log_parser?.replace(/^parse_log_/, '');
  const script = readScript(instance.eval_script ?? '');
  if (parser ? PYTHON_PARSERS.includes(parser) : isPython(instance)) return planPython(instance, script);
  if (!parser) return { leftOut: 'not Python, and no log_parser names its runner' };
  const plan = planOther(parser, script);
  if (!plan) return { leftOut: `no runner for ${excerpt(instance.log_parser ?? '', 80)}` };
  return script.tests ? plan : { leftOut: 'not Python, and no eval_script gives its command' };
}

/** Older files name no parser. A project in another language may have tests in Python, so the fix decides. */
function isPython({ patch, FAIL_TO_PASS, PASS_TO_PASS }: Instance): boolean {
  if ([...FAIL_TO_PASS, ...PASS_TO_PASS].some((id) => /^\S+\.py::|^test\w* \(\w+(\.\w+)+\)$/.test(id))) return true;
  const paths = splitPatch(patch).map(({ from, to }) => to ?? from ?? '');
  return paths.some((path) => /\.(py|pyi|pyx)$/.test(path)) && !paths.some((path) => /\.(c|go|java|rs)$/.test(path));
}
