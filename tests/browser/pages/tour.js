import {
  click,
  download,
  enter,
  fact,
  field,
  goTo,
  inSight,
  load,
  openFile,
  overflowOnPhone,
  press,
  problems,
  settled,
  texts,
  until,
} from './visitor.js';

const isPainted = (canvas) =>
  canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);

/** In order: each stop starts where the last one ended. */
const stops = {
  async sample() {
    await load((frame) => frame.setAttribute('src', '../demo/'));
    await until(() => inSight('canvas').every(isPainted));
    return {
      encoding: fact('Encoding'),
      zeros: fact('Zeros'),
      bits: fact('Bits per weight'),
      maps: inSight('canvas').length,
    };
  },
  async file() {
    await openFile('../files/tiny.gguf', 'tiny.gguf');
    await enter('Number type', 'Q4_K');
    return { shape: fact('Shape'), bits: fact('Bits per weight'), npy: await download('Download .npy') };
  },
  async shrink() {
    await goTo('Shrink');
    await enter('Type', 'Q8_0.gguf');
    await press('Shrink');
    return { changed: fact('Tensors changed'), file: await download('Save the model') };
  },
  async similar() {
    await goTo('Similar');
    await enter('Token', 'car');
    return texts('td:first-child');
  },
  async bits() {
    await goTo('Bits');
    await press('RAW10, Mono10Packed');
    return field('mipi').value;
  },
  async sparse() {
    await goTo('Sparse');
    await press('Band');
    return texts('[aria-label=segments] li');
  },
  async operators() {
    await goTo('Operators');
    await enter('Indices', '[[3], [-4]]');
    const gathered = texts('[aria-label="Gather elements"] .tensor:last-child .matrix > *');
    await enter('Reshape to', '-1, -1');
    return { gathered, errors: texts('.error').filter(Boolean) };
  },
  async speed() {
    await goTo('Speed');
    click('Run the benchmark');
    const time = await until(() => texts('.bar > :last-child')[0] || texts('.chart .error')[0]);
    await press('Cancel');
    return time;
  },
  async reload() {
    await goTo('Sparse');
    const controls = () => inSight('select').map(({ value }) => value);
    const before = controls();
    await load((frame) => frame.contentWindow.location.reload());
    const after = controls();
    await goTo('Bits');
    return { before, after, values: field('Values').value };
  },
  async phone() {
    await goTo('Inspect');
    await press('Sample');
    const overflows = [];
    for (const name of texts('nav a')) {
      await goTo(name);
      await settled();
      overflows.push(overflowOnPhone());
    }
    return overflows;
  },
  problems: () => problems,
};

for (const [name, visit] of Object.entries(stops)) {
  let outcome;
  try {
    outcome = await visit();
  } catch (error) {
    outcome = { failure: String(error), alerts: texts('.error').filter(Boolean) };
  }
  await fetch('report', { method: 'POST', body: JSON.stringify({ name, outcome }) });
}
