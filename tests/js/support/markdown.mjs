// Just enough Markdown to find a page's examples, links and headings.

const FENCE = /^ *```(.*)\n([\s\S]*?)^ *```$/gm;
const withoutFences = (text) => text.replace(FENCE, '');

export function examplesIn(text) {
  return [...text.matchAll(FENCE)]
    .filter(([, info]) => /^js\b/.test(info))
    .map(({ 1: info, 2: code, index }) => ({
      code,
      line: text.slice(0, index).split('\n').length,
      runs: !info.includes('no-run'),
    }));
}

/** Turns each `expression; // => value` into an assertion. A claim in any other form is an error. */
export function withAssertions(code) {
  const checked = code.replace(/^(.+); +\/\/ => (.+)$/gm, 'assertClaim($1, $2);');
  const unchecked = checked.match(/^.*\/\/ =>.*$/m);
  if (unchecked) throw new Error(`this is not of the form "expression; // => value": ${unchecked[0]}`);
  return `import { deepStrictEqual as assertClaim } from 'node:assert'; ${checked}`;
}

export function relativeLinksIn(text) {
  const prose = withoutFences(text).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|\b(?:src|href)="([^"]+)"/g)]
    .map(([, markdown, html]) => markdown ?? html)
    .filter((link) => !/^[a-z]+:/.test(link));
}

/** The anchors that GitHub gives the headings. */
export function anchorsIn(text) {
  return [...withoutFences(text).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}
