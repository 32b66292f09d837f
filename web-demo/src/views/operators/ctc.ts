import { ctcGreedyDecode } from 'tensorbits';
import { parseMatrix } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { selectField, textField } from '../../ui/fields.js';
import { example } from './example.js';
import { float64, float64Code } from './float64.js';
import { hueAlong, tensorPicture } from './tensor-picture.js';

export function ctcExample(address: Address): HTMLElement {
  const logitsField = textField(
    'Logits: a row for each frame',
    '8 1 0 1\n6 2 1 1\n1 7 0 2\n0 1 1 8\n1 6 2 1\n0 1 9 0',
    6,
  );
  const mergeField = selectField('Repeats', [
    ['true', 'Merge'],
    ['false', 'Keep'],
  ]);
  return example(address, {
    title: 'CTC greedy decoding',
    summary: 'The best class of each frame, without repeats and blanks. The last column is the blank.',
    fields: { logits: logitsField, merge: mergeField },
    run() {
      const rows = logitsField.read(parseMatrix);
      const options = { mergeRepeated: mergeField.value === 'true' };
      const logits = float64(rows);
      const decoded = logitsField.read(() => ctcGreedyDecode(logits, options));
      const length = Number(decoded.lengths.data[0]);
      const classes = Array.from(decoded.classes.data.slice(0, length), Number);
      const frames = Array.from(decoded.frames.data.slice(0, length), Number);
      const classCount = logits.shape[1] ?? 1;
      const hueOfLogit = (index: number): number | undefined => {
        const emitted = classes[frames.indexOf(Math.floor(index / classCount))];
        return emitted === index % classCount ? hueAlong(emitted, classCount) : undefined;
      };
      const hueOfStep = (step: number): number => hueAlong(classes[step] ?? 0, classCount);
      return {
        pictures: [
          tensorPicture('logits', logits, hueOfLogit),
          tensorPicture('classes', { data: classes, shape: [length] }, hueOfStep),
          tensorPicture('frames', { data: frames, shape: [length] }, hueOfStep),
        ],
        code: [
          importLine('ctcGreedyDecode', 'tensor'),
          '',
          `const logits = ${float64Code(rows)};`,
          `const { classes, frames, lengths } = ctcGreedyDecode(logits, ${literal(options)});`,
          logLine('classes.data.slice(0, lengths.data[0])', classes),
          logLine('frames.data.slice(0, lengths.data[0])', frames),
        ],
      };
    },
  });
}
