import { spawnSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';

/** An image with a shell, git, Python, pytest and pytest-xdist. */
export const SUITE_IMAGE = process.env.PATCHDESK_TEST_IMAGE || 'patchdesk-test-python:3.12';

const { PATCHDESK_TEST_PYTHON: python, PATH = '' } = process.env;

/** The variables under which `python` has pytest, for `--sandbox host`. */
export const HOST_ENV = { PATH: python ? `${dirname(python)}${delimiter}${PATH}` : PATH };

const hasPytest = spawnSync('python', ['-c', 'import pytest'], { env: HOST_ENV }).status === 0;
const absence = hasPytest ? await whyNoDocker(SUITE_IMAGE) : 'PATCHDESK_TEST_PYTHON names no Python with pytest';
if (absence) console.warn(`Skipping the tests that run suites: ${absence}.`);

/** Suites can run both on Docker and on the host. */
export const hasSuites = absence === null;
