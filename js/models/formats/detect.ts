import { refuseFile } from '../io/errors.js';
import type { Header } from '../io/header.js';
import type { ModelFormat } from '../tensors/types.js';
import { NPY_MARK } from './numpy/npy-header.js';

const SNIFFED_BYTES = 64;

/** The readers of these name any other zip archive or XML that they are given. */
const MARKS: readonly [start: RegExp | string, format: ModelFormat][] = [
  [NPY_MARK, 'npy'],
  ['PK\x03\x04', 'npz'],
  ['PK\x05\x06', 'npz'],
  [/^(\xef\xbb\xbf)?\s*<(\?xml|!--|(!DOCTYPE )?net\b)/, 'openvino'],
];

/** What people get in place of a model, by the first bytes read as Latin-1. */
const LOOKALIKES: readonly [start: RegExp | string, what: string][] = [
  ['version https://git-lfs', 'a Git LFS pointer, not the file that it points to (run "git lfs pull")'],
  [/^(\xef\xbb\xbf)?\s*<[!?a-z]/i, 'an HTML or XML page, perhaps the error page of a failed download'],
  [/^(\xef\xbb\xbf)?\s*[{[]\s*["{[\]}]/, 'JSON text, perhaps an index of shards or the answer to a failed download'],
  [/^(\xff\xfe|\xfe\xff)/, 'text in UTF-16, where the XML of a model is UTF-8'],
  ...[2, 3, 4, 5].map((protocol): [string, string] => [
    String.fromCharCode(0x80, protocol),
    'a Python pickle, such as a PyTorch checkpoint',
  ]),
  ['\x1f\x8b', 'a gzip archive'],
  ['\x89HDF', 'an HDF5 file'],
  [/^(lmgg|fmgg|tjgg)/, 'in the GGML format that came before GGUF'],
  [/^.{4}ORTM/s, "in onnxruntime's ORT format"],
];

/** The tags of the fields that an ONNX model can start with. */
const ONNX_FIRST_BYTES = '\x08\x12\x1a\x22\x28\x32\x3a\x42\x72';

export async function detectFormat(header: Header): Promise<ModelFormat> {
  if (header.file.size === 0) refuseFile('the file is empty');
  const length = Math.min(SNIFFED_BYTES, header.file.size);
  const start = String.fromCharCode(...(await header.atLeast(0, length, 'the start')).subarray(0, length));
  if (start.startsWith('GGUF')) return 'gguf';
  if (start.startsWith('TFL3', 4)) return 'tflite';
  // A safetensors file starts with a length, which may look like any other format's mark.
  if (start.startsWith('\0\0\0\0', 4) && /^\s*\{/.test(start.slice(8))) return 'safetensors';

  const matches = ([mark]: readonly [RegExp | string, string]): boolean =>
    typeof mark === 'string' ? start.startsWith(mark) : mark.test(start);
  const marked = MARKS.find(matches);
  if (marked) return marked[1];

  const expected = 'expected a TFLite, ONNX, safetensors, GGUF, OpenVINO or NumPy file';
  const lookalike = LOOKALIKES.find(matches);
  if (lookalike) refuseFile(`the file is ${lookalike[1]}; ${expected}`);
  if (/^\{["}]/.test(start.slice(8))) return 'safetensors';
  if (ONNX_FIRST_BYTES.includes(start.charAt(0))) return 'onnx';
  return refuseFile(`the file is truncated or in an unknown format; ${expected}`);
}
