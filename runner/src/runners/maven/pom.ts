import { posix } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { toPlainText } from '../../../../shared/text.ts';

/** The folders of the modules that the root's pom.xml leads to, or of every pom.xml where the root has none. */
export function modulesIn(poms: Map<string, string>): string[] {
  const folders = new Set(poms.has('pom.xml') ? ['.'] : [...poms.keys()].map((path) => posix.dirname(path)));
  for (const folder of folders) {
    const text = poms.get(posix.join(folder, 'pom.xml'))?.replace(/<!--.*?-->/gs, '') ?? '';
    for (const [, name = ''] of text.matchAll(/<module>\s*([^<]*?)\s*<\/module>/g)) {
      const pom = posix.join(folder, name.replace(/\/pom\.xml$/, ''), 'pom.xml');
      if (poms.has(pom)) folders.add(posix.dirname(pom));
    }
  }
  return [...folders];
}

/** An element by its path of keys, such as `project/build/plugins/plugin:maven-surefire-plugin`. */
interface Part {
  path: string;
  element: XmlElement;
  text: string;
  parts: Part[];
}

const PLUGIN = 'build/(pluginManagement/)?plugins/plugin:maven-(surefire|failsafe)-plugin';
const PROPERTY = '(skip(Tests|ITs)|test|groups|excludedGroups|argLine|(maven\\.test|surefire|failsafe)\\.[\\w.]+)';
/** Versions are not among them: they say what is installed. */
const SETTING = new RegExp(
  `^project(/profiles/profile:[^/]*)?/(${PLUGIN}/(configuration|executions)|build/test(SourceDirectory|Resources)|` +
    `properties/(?![\\w.]*[vV]ersion$)${PROPERTY})$`,
);
const IDENTITY = /^(id|activation|groupId|artifactId)$/;

/** Gives a pom.xml the settings for tests that another has. */
export function graftPom(text: string, other: string): string {
  if (!text.trim() || !other.trim()) return text;
  const [own, wanted] = [text, other].map(toPlainText).map((source) => {
    return toPart(parseXml(source, { includeOffsets: true }).root as XmlElement, '', source);
  }) as [Part, Part];
  const meaningOf = (part: Part): string =>
    String(
      settingsIn(part)
        .map(({ path, text }) => path + text.replace(/<!--.*?-->|\s/gs, ''))
        .sort(),
    );
  return meaningOf(own) === meaningOf(wanted) ? text : `${graft(own, wanted)}\n`;
}

function toPart(element: XmlElement, above: string, source: string): Part {
  const children = element.children.filter((child) => child instanceof XmlElement);
  const key = { plugin: 'artifactId', profile: 'id' }[element.name];
  const path = above + element.name + (key ? `:${children.find(({ name }) => name === key)?.text.trim() ?? ''}` : '');
  const parts = children.map((child) => toPart(child, `${path}/`, source));
  return { path, element, text: source.slice(element.start, element.end), parts };
}

function settingsIn(part: Part): Part[] {
  return SETTING.test(part.path) ? [part] : part.parts.flatMap(settingsIn);
}

/** The text of an element that one side or both have. */
function graft(own: Part | undefined, wanted: Part | undefined): string {
  const part = (own ?? wanted) as Part;
  if (SETTING.test(part.path)) return wanted?.text ?? '';
  if (![own, wanted].some((each) => each && settingsIn(each).length > 0)) return own?.text ?? '';
  const find = (among: Part | undefined, { path }: Part): Part | undefined =>
    among?.parts.find((each) => each.path === path);
  const kept = own?.parts.map((each) => graft(each, find(wanted, each))) ?? [];
  const added = (wanted?.parts ?? [])
    .filter((each) => !find(own, each))
    .map((each) => (!own && IDENTITY.test(each.element.name) ? each.text : graft(undefined, each)));
  const opening = /^<(?:"[^"]*"|'[^']*'|[^>/])*/.exec(part.text)?.[0];
  return [`${opening}>`, ...kept, ...added, `</${part.element.name}>`].filter(Boolean).join('\n');
}
