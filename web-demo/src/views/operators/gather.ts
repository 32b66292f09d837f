import { gatherElements } from 'tensorbits';
import { range } from '../../numeric.js';
import { parseMatrix } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { selectField, textField } from '../../ui/fields.js';
import { example } from './example.js';
import { float64, float64Code } from './float64.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

export function gatherExample(address: Address): HTMLElement {
  const dataField = textField('Data', '10 11 12 13\n20 21 22 23\n30 31 32 33', 3);
  const indicesField = textField('Indices', '2 0\n1 1\n-1 0', 3);
  const axisField = selectField('Axis', ['0', '1'], '1');
  return example(address, {
    title: 'Gather elements',
    summary: 'Each index picks one element along the axis. Negative indices count from the end.',
    fields: { data: dataField, indices: indicesField, axis: axisField },
    run() {
      const rows = dataField.read(parseMatrix);
      const indices = indicesField.read(parseMatrix);
      const options = { axis: Number(axisField.value) };
      const data = float64(rows);
      const result = indicesField.read(() => gatherElements(data, indices, options));
      const count = data.data.length;
      // Gathering the positions themselves tells where each result came from.
      const origins = gatherElements({ data: range(count), shape: data.shape }, indices, options).data;
      const hueOfOrigin = (index: number): number => hueAlong(origins[index] ?? 0, count);
      return {
        pictures: [
          tensorPicture('data', data, (index) => (origins.includes(index) ? hueAlong(index, count) : undefined)),
          tensorPicture('indices', float64(indices), hueOfOrigin),
          tensorPicture('result', result, hueOfOrigin),
        ],
        code: [
          importLine('gatherElements', 'tensor'),
          '',
          `const data = ${float64Code(rows)};`,
          `const result = gatherElements(data, ${literal(indices)}, ${literal(options)});`,
          logLine('result.data', result.data),
        ],
      };
    },
  });
}
