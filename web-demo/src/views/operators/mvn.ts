import { mvn, tensor } from 'tensorbits';
import { coordinatesOf } from '../../numeric.js';
import { parseMatrix, parseNumbers } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import { selectField, textField } from '../../ui/fields.js';
import { example } from './example.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

export function mvnExample(): HTMLElement {
  const dataField = textField('Data', '1 2 3 10\n50000 50001 50002 50003', 2);
  const axesField = selectField('Normalize', [
    ['1', 'Each row'],
    ['0', 'Each column'],
    ['0, 1', 'Everything together'],
  ]);
  const varianceField = selectField('Remove', [
    ['true', 'Mean and variance'],
    ['false', 'Mean only'],
  ]);
  return example({
    title: 'Mean-variance normalization',
    summary: 'Elements of one colour are normalized together. A large mean does not swamp a small spread.',
    fields: [dataField, axesField, varianceField],
    run() {
      const rows = dataField.read(parseMatrix);
      const options = { axes: axesField.read(parseNumbers), normalizeVariance: varianceField.value === 'true' };
      const result = mvn(rows, options);
      const keptAxis = [0, 1].findIndex((axis) => !options.axes.includes(axis));
      const hueOfGroup = (index: number): number =>
        hueAlong(coordinatesOf(index, result.shape)[keptAxis] ?? 0, result.shape[keptAxis] ?? 1);
      return {
        pictures: [tensorPicture('data', tensor(rows), hueOfGroup), tensorPicture('result', result, hueOfGroup)],
        code: [
          importLine('mvn'),
          '',
          `const data = ${literal(rows)};`,
          `const result = mvn(data, ${literal(options)});`,
          logLine('result.data', result.data),
        ],
      };
    },
  });
}
