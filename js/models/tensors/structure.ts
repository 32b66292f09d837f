import type { BitOrder, LevelFormat } from '../../api.js';

/** One array of a tensor. Its rows are not padded, and its bytes are little-endian. */
export interface ArrayForm {
  /** A `DType` or a `GgmlType`. */
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly bitOrder?: BitOrder | undefined;
}

export interface Level<Array> {
  readonly format: LevelFormat;
  readonly size?: number | undefined;
  readonly segments?: Array | undefined;
  readonly indices?: Array | undefined;
}

/** A tensor of any kind, as the arrays that it is made of. */
export interface Structure<Array> {
  readonly values: Array;
  readonly scale?: Array | undefined;
  readonly zeroPoint?: Array | undefined;
  readonly offset?: Array | undefined;
  readonly codebook?: Array | undefined;
  readonly groupIndex?: Array | undefined;
  readonly axis?: number | undefined;
  readonly blockSize?: number | number[] | undefined;
  readonly sparse?:
    | {
        readonly shape: readonly number[];
        readonly levels: readonly Level<Array>[];
        readonly traversalOrder?: readonly number[] | undefined;
        readonly blockMap?: readonly number[] | undefined;
        /** Whether the parameters are on the sparse tensor itself, and so group its dense shape and not its values. */
        readonly groupsShape?: true | undefined;
        /** As text, which can be NaN, -0 or, ending in `n`, a bigint. */
        readonly fill?: string | undefined;
      }
    | undefined;
  /** Why `values` are codes whose numbers are not known. */
  readonly undecoded?: string | undefined;
}

export const PARAMETERS = ['scale', 'zeroPoint', 'offset', 'codebook', 'groupIndex'] as const;

/** The same structure with other arrays. `role` says which array each is, such as `scale` or `indices1`. */
export function mapArrays<From, To>(
  { values, axis, blockSize, sparse, undecoded, ...parameters }: Structure<From>,
  change: (array: From, role: string) => To,
): Structure<To> {
  const changed = (array: From | undefined, role: string): To | undefined =>
    array === undefined ? undefined : change(array, role);
  return {
    values: change(values, 'values'),
    ...Object.fromEntries(PARAMETERS.map((role) => [role, changed(parameters[role], role)])),
    axis,
    blockSize: Array.isArray(blockSize) ? [...blockSize] : blockSize,
    sparse: sparse && {
      ...sparse,
      levels: sparse.levels.map(({ format, size, segments, indices }, i) => ({
        format,
        size,
        segments: changed(segments, `segments${i}`),
        indices: changed(indices, `indices${i}`),
      })),
    },
    undecoded,
  };
}

export function textOfFill(fill: number | bigint): string {
  return typeof fill === 'bigint' ? `${fill}n` : Object.is(fill, -0) ? '-0' : `${fill}`;
}

/** Gives undefined for text that `textOfFill` does not write. */
export function fillOfText(text: string): number | bigint | undefined {
  const fill = /^-?\d{1,20}n$/.test(text) ? BigInt(text.slice(0, -1)) : Number(text);
  return textOfFill(fill) === text ? fill : undefined;
}
