import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { parse } from 'smol-toml';
import { at, mapValues, omit, pick } from './text.ts';

/** Each directive on a line of its own, however the file groups them. */
export function goModMeaning(text: string): string[] {
  const directives: string[] = [];
  let block = '';
  for (const line of text.split('\n')) {
    const words = line
      .replace(/\/\/.*/, '')
      .trim()
      .replace(/\s+/g, ' ');
    if (words.endsWith('(')) block = `${words.slice(0, -1).trim()} `;
    else if (words === ')') block = '';
    else if (words) directives.push(`${block}${words}`);
  }
  if (block) throw new SyntaxError('A block is not closed.');
  return directives.filter((each) => !each.startsWith('retract ')).sort();
}

const CARGO_DEPENDENCIES = /^((dev|build)[-_])?dependencies$/;

export function cargoMeaning(text: string): unknown {
  // A member's version is named again by the members that depend on it.
  const dependencies = (table: unknown): unknown =>
    mapValues(pick(table, CARGO_DEPENDENCIES), (list) =>
      mapValues(list, (each) => {
        if (typeof each === 'string') return { version: each };
        return at(each, 'path') ? omit(each, /^version$/) : each;
      }),
    );
  const { target, workspace, ...manifest } = parse(text);
  return [
    [manifest, workspace].map(dependencies),
    mapValues(target, dependencies),
    pick(manifest, /^(patch|replace)$/),
    pick(manifest.package, /^resolver$/),
    pick(workspace, /^(members|exclude|resolver)$/),
  ];
}

/** The project's own crates are those without a source. */
export function cargoLockMeaning(text: string): unknown {
  const { package: crates } = parse(text);
  const fetched = (Array.isArray(crates) ? crates : []).filter((each) => at(each, 'source'));
  return fetched.map((each) => ['name', 'version', 'source', 'checksum'].map((key) => at(each, key)).join(' ')).sort();
}

const POM_PROSE =
  /^(name|description|url|inceptionYear|organization|licenses|developers|contributors|mailingLists|scm|issueManagement|ciManagement|distributionManagement|reporting|properties|version)$/;
const POM_ARTIFACT =
  /^(dependency|parent|(plugin)?[rR]epository|modules|extension|path|artifactItem|signature|activation)$/;

const childrenOf = (element: XmlElement): XmlElement[] => element.children.filter((each) => each instanceof XmlElement);
const childText = (element: XmlElement | undefined, name: string): string | undefined =>
  element &&
  childrenOf(element)
    .find((each) => each.name === name)
    ?.text.trim();

/** The artifacts and plugins that a pom.xml names. `poms` are the texts of all the project's, which share properties. */
export function pomMeaning(text: string, poms: string[]): unknown {
  const [project, ...all] = [text, ...poms].map((each) => parseXml(each).root as XmlElement) as [XmlElement];
  const own = new Set(all.map((pom) => childText(pom, 'artifactId')));
  const isOwn = (element: XmlElement): boolean => own.has(childText(element, 'artifactId') ?? '');
  const whole = (element: XmlElement): unknown => {
    const children = childrenOf(element).filter(({ name }) => !(name === 'version' && isOwn(element)));
    return [element.name, children.length > 0 ? children.map(whole) : element.text.trim()];
  };
  const artifacts = (element: XmlElement): unknown[] => {
    if (POM_ARTIFACT.test(element.name)) return [whole(element)];
    const names = /^(plugin|profile)$/.test(element.name) ? ['id', 'groupId', 'artifactId', 'version'] : [];
    return [...names.flatMap((name) => childText(element, name) ?? []), ...childrenOf(element).flatMap(artifacts)];
  };
  const namedIn = (pom: XmlElement): unknown[] =>
    childrenOf(pom)
      .filter(({ name }) => !POM_PROSE.test(name))
      .flatMap(artifacts);
  const propertiesIn = (element: XmlElement): XmlElement[] =>
    childrenOf(element).flatMap((each) => (each.name === 'properties' ? childrenOf(each) : propertiesIn(each)));
  const used = JSON.stringify(all.map((pom) => [namedIn(pom), propertiesIn(pom).map(whole)]));
  // A parent from outside the project may read any property that names a version.
  const counts = ({ name }: XmlElement): boolean => used.includes(`\${${name}}`) || /.version$/i.test(name);
  return [namedIn(project), childText(project, 'packaging') ?? 'jar', propertiesIn(project).filter(counts).map(whole)];
}
