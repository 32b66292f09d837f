// Several nodes may consume one tensor, each with its own copy of the scale.
import { cast } from '../../index.js';
import { refuseFile } from '../errors.js';
import type { Layout } from '../listing.js';
import type { Scaling } from '../scaling.js';
import { readRows } from '../stored-array.js';
import type { Reading } from './consumers.js';

type Parameter = Scaling['zeroPoint'];

const refuseDisagreement = (): never => refuseFile('the nodes that consume it disagree on its scale or zero point');

async function valuesOf(parameter: Parameter): Promise<ArrayLike<number>> {
  return typeof parameter === 'object' ? cast(await readRows(parameter), 'float64').data : [parameter ?? 0];
}

async function checkEqual(parameters: Parameter[]): Promise<void> {
  const distinct = new Map(parameters.map((each) => [typeof each === 'object' ? each.bytes : each, each]));
  if (distinct.size === 1) return;
  const first = await valuesOf(parameters[0]);
  for (const parameter of [...distinct.values()].slice(1)) {
    const other = await valuesOf(parameter);
    // One value stands for every group.
    for (let i = 0; i < Math.max(first.length, other.length); i++) {
      if (first[i % first.length] !== other[i % other.length]) refuseDisagreement();
    }
  }
}

/** The layout that all readings share. Parameters are compared at the first read, as opening reads no data. */
export function agreedLayout(readings: readonly Reading[]): Layout {
  const { layout } = readings[0] as Reading;
  if (readings.length === 1) return layout;
  const groupings = readings.map(({ shape, dtype, layout: { scaling } }) =>
    [shape, dtype, scaling?.axis, scaling?.blockSize].join(' '),
  );
  if (new Set(groupings).size > 1) refuseDisagreement();

  let isChecked = false;
  const check = async (): Promise<void> => {
    if (isChecked) return;
    await checkEqual(readings.map((reading) => reading.layout.scaling?.scale));
    await checkEqual(readings.map((reading) => reading.layout.scaling?.zeroPoint));
    isChecked = true;
  };
  return { ...layout, check };
}
