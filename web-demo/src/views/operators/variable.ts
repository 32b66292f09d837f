import { VariableStore } from 'tensorbits';
import { parseMatrix, parseNumbers } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { textField } from '../../ui/fields.js';
import { example } from './example.js';
import { float64, float64Code } from './float64.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

export function variableExample(address: Address): HTMLElement {
  const initField = textField('Initial value', '0, 0, 100');
  const chunksField = textField('Chunks: one on each row', '1 2 3\n4 5 6\n7 8 9', 3);
  return example(address, {
    title: 'A variable',
    summary: 'A running sum that carries state from chunk to chunk, as a streaming model does.',
    fields: { init: initField, chunks: chunksField },
    run() {
      const init = initField.read(parseNumbers);
      const chunks = chunksField.read(parseMatrix);
      const store = new VariableStore();
      const shape = [chunks[0]?.length ?? 0];
      const history = chunks.map((chunk) => {
        const { data } = initField.read(() => store.readValue('sum', { init: float64(init), shape }));
        const sum = chunk.map((value, index) => value + Number(data[index]));
        store.assign('sum', float64(sum));
        return sum;
      });
      const hueOfStep = (index: number): number => hueAlong(Math.floor(index / init.length), chunks.length);
      return {
        pictures: [
          tensorPicture('chunks', float64(chunks), hueOfStep),
          tensorPicture('sum after each', float64(history), hueOfStep),
        ],
        code: [
          importLine('VariableStore', 'tensor'),
          '',
          `const init = ${float64Code(init)};`,
          'const store = new VariableStore();',
          `for (const chunk of ${literal(chunks)}) {`,
          `  const { data } = store.readValue('sum', { init, shape: ${literal(shape)} });`,
          "  store.assign('sum', data.map((sum, i) => sum + chunk[i]));",
          '}',
          logLine("store.readValue('sum').data", store.readValue('sum').data),
        ],
      };
    },
  });
}
