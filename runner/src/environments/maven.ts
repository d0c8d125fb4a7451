import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

/** Java takes the home folder from the user's account, and the tests run as another user than the install. */
export const SHARE_HOME = `echo 'MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS"; unset MAVEN_CONFIG' >"$HOME/.mavenrc"`;
export const MAVEN_OFFLINE = `echo '<settings><offline>true</offline></settings>' >"$HOME/.m2/settings.xml"`;
/** Surefire fetches its part for JUnit or TestNG only when it is about to start a JVM. That JVM ends at once. */
export const WITHOUT_TESTS = '--fail-never -DargLine=-version -Dsurefire.timeout=1';
/** The newest JDK no longer compiles for these. */
const BEFORE_JAVA_8 = /<(?:maven\.compiler\.)?(?:source|target|release)>\s*(?:1\.)?[5-7]\s*</;
/** The enforcer plugin's range of JDKs, where it has an upper end, as in `[11,18)`. */
const NEWEST_ALLOWED =
  /<requireJavaVersion>(?:(?!<\/require).)*?<version>[^<]*?(?:[[,]\s*)(?:1\.)?(\d+)([\d.]*)\s*([)\]])\s*</s;
/** Those with long-term support, for which there are images. */
const JDKS = [8, 11, 17, 21, 25];

export async function proposeMaven(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const pom = await textIn(start, 'pom.xml');
  if (pom === undefined) return undefined;
  const jdk = await jdkFor(start, pom.replace(/<!--.*?-->/gs, ''));
  const hasWrapper = start.entries.some(({ path }) => path === 'mvnw');
  return {
    base: jdk ? `maven:3-eclipse-temurin-${jdk}` : 'maven:3',
    install: [
      SHARE_HOME,
      'mvn -B -ntp clean test-compile -Dmaven.compiler.failOnError=false',
      `mvn -B -q test ${WITHOUT_TESTS}`,
      ...(hasWrapper ? ['sh mvnw --version || true'] : []),
      `mvn -B -q clean && ${MAVEN_OFFLINE}`,
    ],
  };
}

/** `undefined` where nothing in the project rules out the newest. */
async function jdkFor(start: Snapshot, pom: string): Promise<number | undefined> {
  const named =
    (await textIn(start, '.java-version')) ?? /^java=(.*)/m.exec((await textIn(start, '.sdkmanrc')) ?? '')?.[1];
  const pinned = Number(/(?:^|-)(?:1\.)?(\d+)/.exec(named?.trim() ?? '')?.[1]);
  if (pinned) return JDKS.find((each) => each >= pinned);
  if (BEFORE_JAVA_8.test(pom)) return 8;
  const [, end, rest = '', bracket] = NEWEST_ALLOWED.exec(pom) ?? [];
  const isExcluded = bracket === ')' && !/[1-9]/.test(rest);
  return end ? JDKS.findLast((each) => each <= Number(end) - Number(isExcluded)) : undefined;
}
