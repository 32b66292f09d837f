import { Call } from '../core/call.js';
import { readDType } from '../core/dtypes.js';
import { readList, readOptions, requireInteger } from '../core/options.js';
import { describe, explaining, publicCall, refuseValue } from '../core/refuse.js';
import { readTensor } from '../core/tensors.js';
import type { DType, Tensor, TensorLike, TensorResult } from '../types.js';
import { readResult } from './results.js';

export interface ReadValueOptions<D extends DType = DType> {
  /** What to return while nothing is assigned. It is not stored. */
  init?: TensorLike | undefined;
  /** Binds the variable to this dtype. */
  dtype?: D | undefined;
  /** Binds the variable to this shape; `null` or -1 is any size. */
  shape?: readonly (number | bigint | null)[] | undefined;
}

/** A dtype's code, or -1, and a shape whose -1 is any size. */
interface Binding {
  readonly dtype: number;
  readonly shape: number[] | undefined;
}

const UNBOUND: Binding = { dtype: -1, shape: undefined };

function readId(id: unknown): string {
  return typeof id === 'string' ? id : refuseValue('ARGUMENT', 'id', id, 'a string');
}

function variableCall<Result>(method: string, id: unknown, body: (key: string) => Result): Result {
  return publicCall(method, () => {
    const key = readId(id);
    return explaining(`variable ${describe(key)}`, () => body(key));
  });
}

/** Named tensors that outlive a call, such as the state of a streaming model. It keeps and returns copies. */
export class VariableStore {
  readonly #bindings = new Map<string, Binding>();
  readonly #values = new Map<string, Tensor>();

  /** The last assigned value, else `init`, else zeros of a fully known dtype and shape. */
  readValue<D extends DType = DType>(id: string, options?: ReadValueOptions<D>): TensorResult<D> {
    return variableCall('readValue', id, (key) => {
      const { init, dtype, shape } = readOptions(options, ['init', 'dtype', 'shape']);
      const declared = {
        dtype: dtype === undefined ? -1 : readDType(dtype, 'dtype').code,
        shape:
          shape === undefined
            ? undefined
            : readList(shape, 'shape', (size, i) =>
                size === null ? -1 : requireInteger(size, `shape[${i}]`, 'SHAPE'),
              ),
      };
      const fallback = init === undefined ? undefined : readTensor(init, 'init');
      const stored = this.#values.get(key);
      const assigned = stored && readTensor(stored, 'the value');
      const bound = this.#bindings.get(key) ?? UNBOUND;
      const call = new Call().list(bound.shape).list(declared.shape).operand(assigned).operand(fallback);
      call.run((wasm) => wasm.readVariable(bound.dtype, declared.dtype));
      if (dtype !== undefined || shape !== undefined)
        this.#bindings.set(key, { dtype: call.reply('dtype')?.[0] ?? -1, shape: call.reply('shape') });
      return readResult(call) as TensorResult<D>;
    });
  }

  assign(id: string, value: TensorLike): void {
    variableCall('assign', id, (key) => {
      const operand = readTensor(value, 'value');
      const bound = this.#bindings.get(key) ?? UNBOUND;
      const call = new Call()
        .list(bound.shape)
        .operand(operand)
        .run((wasm) => wasm.assignVariable(bound.dtype));
      this.#values.set(key, readResult(call) as Tensor);
    });
  }

  /** Forgets one assigned value, or all of them. Bindings stay. */
  reset(id?: string): void {
    publicCall('reset', () => (id === undefined ? this.#values.clear() : this.#values.delete(readId(id))));
  }
}
