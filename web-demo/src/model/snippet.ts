import { literal } from '../text/snippet.js';
import type { OpenedModel } from './types.js';

/** Imports that end with a blank line, and then the line that gives `model`. `names` are of `tensorbits/models`. */
export function openingLines({ source, path }: OpenedModel, ...names: string[]): string[] {
  const importOf = (...all: string[]): string => `import { ${all.join(', ')} } from 'tensorbits/models';`;
  if ('url' in source) {
    return [
      importOf(...names, 'openModel'),
      '',
      `const model = await openModel(${literal(source.url)}, { allParts: true });`,
    ];
  }
  const paths = Object.keys(source.files);
  const main = (paths.length > 1 ? path : undefined) ?? paths[0] ?? '';
  const options = paths.length > 1 ? ', { allParts: true }' : '';
  return [
    ...(names.length > 0 ? [importOf(...names)] : []),
    "import { openModelFile } from 'tensorbits/node'; // In a page: openModel(files) of 'tensorbits/models'",
    '',
    `// Run this in the folder that holds ${literal(main.replace(/\/.*/s, ''))}.`,
    `const model = await openModelFile(${literal(main)}${options});`,
  ];
}
