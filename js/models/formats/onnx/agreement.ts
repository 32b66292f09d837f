// Several nodes may consume one tensor, each with its own copy of the scale.
import { cast, type Tensor } from '../../../api.js';
import { refuseFile } from '../../io/errors.js';
import { commonValueOf, matches } from '../../tensors/arithmetic.js';
import type { ElementForm } from '../../tensors/listing.js';
import type { Scaling } from '../../tensors/scaling.js';
import { countOf, readRows, type StoredArray } from '../../tensors/stored-array.js';

/** What a node makes of its weights. */
export interface Reading {
  readonly shape: number[];
  readonly encoding: string;
  readonly form: ElementForm;
  /** Where the form's storage applies it itself. */
  readonly scale?: StoredArray;
}

type Parameter = Scaling['zeroPoint'];

const refuseDisagreement = (): never => refuseFile('the nodes that consume it disagree on its scale or zero point');

/** Equal values for every group come as one, which means the same. */
async function valuesOf(parameter: Parameter): Promise<Tensor<'float64'> | number> {
  if (typeof parameter !== 'object') return parameter ?? 0;
  const values = cast(await readRows(parameter), 'float64');
  return commonValueOf(values) ?? values;
}

async function checkEqual(parameters: Parameter[]): Promise<void> {
  const [first, ...others] = new Map(
    parameters.map((each) => [typeof each === 'object' ? each.bytes : each, each]),
  ).values();
  if (others.length === 0) return;
  const expected = await valuesOf(first);
  for (const other of others) {
    const values = await valuesOf(other);
    const isEqual =
      typeof values === 'object' && typeof expected === 'object'
        ? countOf(values.shape) === countOf(expected.shape) && matches(values, expected.data)
        : values === expected;
    if (!isEqual) refuseDisagreement();
  }
}

/** The form that all readings share. Parameters are compared at the first read, as opening reads no data. */
export function agreedForm(readings: readonly Reading[]): ElementForm {
  const { form } = readings[0] as Reading;
  if (readings.length === 1) return form;
  const groupings = readings.map(({ shape, encoding, form: { scaling } }) =>
    [shape, encoding, scaling?.axis, scaling?.blockSize].join(' '),
  );
  if (new Set(groupings).size > 1) refuseDisagreement();

  let isChecked = false;
  const check = async (): Promise<void> => {
    if (isChecked) return;
    await checkEqual(readings.map((reading) => reading.scale ?? reading.form.scaling?.scale));
    await checkEqual(readings.map((reading) => reading.form.scaling?.zeroPoint));
    isChecked = true;
  };
  return { ...form, check };
}
