import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

/** Java takes the home folder from the user's account, and the tests run as another user than the install. */
const SHARE_HOME = `echo 'MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS"; unset MAVEN_CONFIG' >"$HOME/.mavenrc"`;
const GO_OFFLINE = `echo '<settings><offline>true</offline></settings>' >"$HOME/.m2/settings.xml"`;
/** Surefire fetches its part for JUnit or TestNG only when it is about to start a JVM. That JVM ends at once. */
const FETCH_PROVIDER = 'mvn -B -q --fail-never test -DargLine=-version -Dsurefire.timeout=1';
/** The newest JDK no longer compiles for these. */
const BEFORE_JAVA_8 = /<(?:maven\.compiler\.)?(?:source|target|release)>\s*(?:1\.)?[5-7]\s*</;

export async function proposeMaven(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const pom = await textIn(start, 'pom.xml');
  if (pom === undefined) return undefined;
  const hasWrapper = start.entries.some(({ path }) => path === 'mvnw');
  return {
    base: BEFORE_JAVA_8.test(pom.replace(/<!--.*?-->/gs, '')) ? 'maven:3-eclipse-temurin-8' : 'maven:3',
    install: [
      SHARE_HOME,
      'mvn -B -ntp clean test-compile -Dmaven.compiler.failOnError=false',
      FETCH_PROVIDER,
      ...(hasWrapper ? ['sh mvnw --version || true'] : []),
      `mvn -B -q clean && ${GO_OFFLINE}`,
    ],
  };
}
