import { type MvnOptions, mvn } from 'tensorbits';
import { coordinatesOf } from '../../numeric.js';
import { parseMatrix, parseNumbers, parseOneNumber } from '../../text/parse.js';
import { importLine, literal, roundedLogLine } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { selectField, textField } from '../../ui/fields.js';
import { example } from './example.js';
import { float64, float64Code } from './float64.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

/** Tried on data that cannot be at fault, so that a refusal is the epsilon's. */
function parseEpsilon(text: string): number {
  const eps = parseOneNumber(text);
  mvn([0], { axes: [0], eps });
  return eps;
}

export function mvnExample(address: Address): HTMLElement {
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
  const epsField = textField('Epsilon', '1e-9');
  const modeField = selectField('Divide by', [
    ['inside_sqrt', '√(variance + epsilon)'],
    ['outside_sqrt', '√variance + epsilon'],
  ]);
  return example(address, {
    title: 'Mean-variance normalization',
    summary:
      'Elements of one colour are normalized together. A large mean does not swamp a small spread. Epsilon keeps the divisor above zero.',
    fields: { samples: dataField, axes: axesField, variance: varianceField, eps: epsField, mode: modeField },
    run() {
      const normalizeVariance = varianceField.value === 'true';
      for (const { input } of [epsField, modeField]) input.disabled = !normalizeVariance;
      const rows = dataField.read(parseMatrix);
      const divisor = normalizeVariance && {
        eps: epsField.read(parseEpsilon),
        epsMode: modeField.value as MvnOptions['epsMode'],
      };
      const options = { axes: axesField.read(parseNumbers), normalizeVariance, ...divisor };
      const result = dataField.read(() => mvn(float64(rows), options));
      const keptAxis = [0, 1].findIndex((axis) => !options.axes.includes(axis));
      const hueOfGroup = (index: number): number =>
        hueAlong(coordinatesOf(index, result.shape)[keptAxis] ?? 0, result.shape[keptAxis] ?? 1);
      return {
        pictures: [
          tensorPicture('data', float64(rows), hueOfGroup),
          tensorPicture('result', { ...result, digits: 4 }, hueOfGroup),
        ],
        code: [
          importLine('mvn', 'tensor'),
          '',
          `const data = ${float64Code(rows)};`,
          `const result = mvn(data, ${literal(options)});`,
          roundedLogLine('result.data', result.data),
        ],
      };
    },
  });
}
