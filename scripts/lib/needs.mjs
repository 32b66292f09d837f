// What a test suite may need beyond Node, and the command that installs it.
import { existsSync, readdirSync } from 'node:fs';
import { findChromium } from './browser.mjs';
import { findProgram, run } from './shell.mjs';
import { conda, findEmscripten, hasCMake } from './toolchain.mjs';

/** @typedef {{ what: string, isMet(): unknown, debian: string, conda: string }} Need */

/** The path of a Clang that has libFuzzer. */
export function findFuzzingClang() {
  const clang = findProgram('clang++');
  const runtime = clang && run(clang, ['-print-runtime-dir'], { quiet: true }).trim();
  return runtime && existsSync(runtime) && readdirSync(runtime).some((name) => name.includes('fuzzer'))
    ? clang
    : undefined;
}

/** @satisfies {Record<string, Need>} */
export const NEEDS = {
  git: { what: 'Git', isMet: () => findProgram('git'), debian: 'git', conda: 'git' },
  cmake: {
    what: 'CMake 3.25 with Ninja or Make',
    isMet: () => hasCMake() || conda,
    debian: 'cmake make',
    conda: 'cmake ninja',
  },
  compiler: {
    what: 'a C++20 compiler',
    isMet: () => process.env.CXX ?? findProgram('c++', 'g++', 'clang++'),
    debian: 'g++ libgtest-dev',
    conda: 'cxx-compiler gtest',
  },
  emscripten: {
    what: 'Emscripten, or conda to fetch it',
    isMet: () => conda ?? findEmscripten(),
    debian: '',
    conda: '',
  },
  highway: {
    what: 'Highway 1.4, or conda to fetch it',
    isMet: () => conda ?? process.env.HIGHWAY_INCLUDE_DIR,
    debian: '',
    conda: '',
  },
  googleTest: {
    what: "GoogleTest's sources",
    isMet: () => existsSync(process.env.GOOGLETEST_DIR ?? '/usr/src/googletest'),
    debian: 'googletest',
    conda: '',
  },
  chromium: { what: 'Chromium or Chrome', isMet: findChromium, debian: 'chromium', conda: '' },
  libFuzzer: {
    what: 'Clang with libFuzzer',
    isMet: findFuzzingClang,
    debian: 'clang libclang-rt-dev',
    conda: 'clangxx compiler-rt',
  },
  arm: {
    what: 'an AArch64 compiler and emulator',
    isMet: () => findProgram('aarch64-linux-gnu-g++') && findProgram('qemu-aarch64'),
    debian: 'g++-aarch64-linux-gnu googletest qemu-user',
    conda: '',
  },
  conda: { what: 'micromamba, mamba or conda', isMet: () => conda, debian: '', conda: '' },
};

/**
 * Says what is missing and how to get it, or gives undefined if nothing is.
 * @param {Need[]} needs
 */
export function adviceFor(needs) {
  const missing = needs.filter((need) => !need.isMet());
  if (missing.length === 0) return undefined;
  const what = `it needs ${missing.map((need) => need.what).join(', and ')}`;
  const packagesFrom = (/** @type {'debian' | 'conda'} */ source) =>
    missing.every((need) => need[source]) && missing.map((need) => need[source]).join(' ');
  if (process.platform === 'linux' && packagesFrom('debian'))
    return `${what}. Run: sudo apt-get install ${packagesFrom('debian')}`;
  if (packagesFrom('conda')) return `${what}. Run: micromamba install -c conda-forge ${packagesFrom('conda')}`;
  return missing.some((need) => need.what.includes('conda'))
    ? `${what}. Run: "$SHELL" <(curl -L micro.mamba.pm/install.sh)`
    : what;
}
