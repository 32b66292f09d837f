import type { ModelFormat } from 'tensorbits/models';
import { fileStemOf } from '../../model/files.js';
import type { OpenedModel } from '../../model/types.js';

export const FORMATS = {
  onnx: {
    name: 'ONNX',
    types: ['int8', 'int4', 'float16'],
    outcome: 'The same graph with smaller weights, which runs in ONNX Runtime with the same inputs and outputs.',
  },
  gguf: {
    name: 'GGUF',
    types: ['Q4_K_M', 'Q4_K_S', 'Q5_K_M', 'Q5_K_S', 'Q8_0', 'Q6_K', 'Q5_0', 'Q4_0', 'MXFP4', 'float16', 'bfloat16'],
    outcome:
      'The same model for llama.cpp. A type that ends in _M or _S is a mix, with more bits where they matter most.',
  },
  safetensors: {
    name: 'safetensors',
    types: ['int4', 'int8', 'uint4', 'nf4', 'float8e4m3fn', 'float16', 'bfloat16'],
    outcome: 'The weights alone, which tensorbits opens again. For a file that runs, open an ONNX or a GGUF model.',
  },
};

export type OutputFormat = keyof typeof FORMATS;

/** The arguments of `convertModel`. */
export interface Wish {
  format: OutputFormat;
  to: string;
  blockSize: number | undefined;
  keep: RegExp | undefined;
}

/** A graph or an architecture can only be carried over into its own format. */
export function formatsFor(format: ModelFormat): OutputFormat[] {
  return format === 'onnx' || format === 'gguf' ? [format, 'safetensors'] : ['safetensors'];
}

export function takesBlockSize(format: OutputFormat, to: string): boolean {
  return format === 'safetensors' ? !to.endsWith('float16') : format === 'onnx' && to === 'int4';
}

export function fileNameOf({ path, source }: OpenedModel, { format, to, blockSize, keep }: Wish): string {
  const name = (path ?? source.label).replace(/.*\//s, '').replace(/(\.\w+\.index)?\.[a-z]+$/i, '');
  const words = [
    fileStemOf(name, 'model'),
    to,
    blockSize && `per-${blockSize}`,
    keep && `keep-${fileStemOf(keep.source, 'some')}`,
    format,
  ];
  return words.filter(Boolean).join('.');
}
