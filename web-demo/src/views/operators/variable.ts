import { tensor, VariableStore } from 'tensorbits';
import { parseMatrix, parseNumbers } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import { textField } from '../../ui/fields.js';
import { example } from './example.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

export function variableExample(): HTMLElement {
  const initField = textField('Initial value', '0, 0, 100');
  const chunksField = textField('Chunks: one on each row', '1 2 3\n4 5 6\n7 8 9', 3);
  return example({
    title: 'A variable',
    summary: 'A running sum that carries state from chunk to chunk, as a streaming model does.',
    fields: [initField, chunksField],
    run() {
      const init = initField.read(parseNumbers);
      const chunks = chunksField.read(parseMatrix);
      const store = new VariableStore();
      const options = { init, shape: [chunks[0]?.length ?? 0] };
      const history = chunks.map((chunk) => {
        const { data } = store.readValue('sum', options);
        const sum = chunk.map((value, index) => value + Number(data[index]));
        store.assign('sum', sum);
        return sum;
      });
      const hueOfStep = (index: number): number => hueAlong(Math.floor(index / init.length), chunks.length);
      return {
        pictures: [
          tensorPicture('chunks', tensor(chunks), hueOfStep),
          tensorPicture('sum after each', tensor(history), hueOfStep),
        ],
        code: [
          importLine('VariableStore'),
          '',
          'const store = new VariableStore();',
          `for (const chunk of ${literal(chunks)}) {`,
          `  const { data } = store.readValue('sum', ${literal(options)});`,
          "  store.assign('sum', chunk.map((value, i) => value + data[i]));",
          '}',
          logLine("store.readValue('sum').data", store.readValue('sum').data),
        ],
      };
    },
  });
}
