import { refuseFile } from '../io/errors.js';
import type { Header } from '../io/header.js';
import { LOOKALIKES, latin1, type Marks, meaningOf, SNIFFED_BYTES } from '../io/lookalikes.js';
import type { ModelFormat } from '../tensors/types.js';
import { NPY_MARK } from './numpy/npy-header.js';
import { findPickle } from './pytorch/storages.js';
import { readZipDirectory } from './zip/directory.js';

export const EXPECTED_FORMATS =
  'expected a TFLite, ONNX, safetensors, GGUF, OpenVINO, NumPy, PyTorch or TensorFlow.js file';

/** The readers of these name any other zip archive, XML or JSON that they are given. */
const MARKS: Marks<ModelFormat> = [
  [new RegExp(`^${NPY_MARK}`), 'npy'],
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are the bytes of the marks.
  [/^PK(\x03\x04|\x05\x06)/, 'npz'],
  [/^\x80[\x02-\x05](\x95.{8})?\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19/s, 'pytorch'],
  [/^(\xef\xbb\xbf)?\s*<(\?xml|!--|(!DOCTYPE )?net\b)/, 'openvino'],
  [/^(\xef\xbb\xbf)?\s*[{[]\s*["{[\]}]/, 'tfjs'],
];

/** What people bring in place of a model. */
const OTHER_FILES: Marks<string> = [
  ...LOOKALIKES,
  [/^(\xef\xbb\xbf)?\s*<[!?a-z]/i, 'an HTML or XML page, perhaps the error page of a failed download'],
  [/^(\xff\xfe|\xfe\xff)/, 'text in UTF-16, where the XML or JSON of a model is UTF-8'],
  [
    /^(\xef\xbb\xbf)?\s*(```|\/\/|\/\*)[\s -~]{8}/,
    'text that starts with a comment or a Markdown fence, which JSON may not',
  ],
  [/^\x80[\x02-\x05]/, 'a Python pickle that torch.save did not write'],
  [
    /^(\.\/\.\/@PaxHeader|sys_info\0)/,
    "a tar archive, such as PyTorch's first releases wrote (load it and save it again)",
  ],
  [/^\x1f\x8b/, 'a gzip archive'],
  // biome-ignore-end lint/suspicious/noControlCharactersInRegex: the marks end here.
  [/^\x89HDF/, 'an HDF5 file, such as Keras writes'],
  [/^MATLAB 7\.3/, 'a MATLAB file, in HDF5'],
  [/^(MATLAB \d|# Created by Octave)/, 'a MATLAB or Octave file'],
  [/^(\xef\xbb\xbf)?\s*%%?MatrixMarket/i, 'a Matrix Market file'],
  [/^(lmgg|fmgg|tjgg)/, 'in the GGML format that came before GGUF'],
  [/^.{4}ORTM/s, "in onnxruntime's ORT format"],
];

/** The tags of the fields that an ONNX model or tensor can start with. */
const ONNX_FIRST_BYTES = '\x08\x0a\x10\x12\x1a\x22\x28\x32\x3a\x42\x72';

export async function detectFormat(header: Header): Promise<ModelFormat> {
  if (header.file.size === 0) refuseFile('the file is empty');
  const length = Math.min(SNIFFED_BYTES, header.file.size);
  const start = latin1((await header.atLeast(0, length, 'the start')).subarray(0, length));
  if (start.startsWith('GGUF')) return 'gguf';
  if (start.startsWith('TFL3', 4)) return 'tflite';
  // A safetensors file starts with a length, which may look like any other format's mark.
  if (start.startsWith('\0\0\0\0', 4) && /^\s*\{/.test(start.slice(8))) return 'safetensors';

  const marked = meaningOf(start, MARKS);
  if (marked === 'npz' && findPickle(await readZipDirectory(header))) return 'pytorch';
  if (marked) return marked;

  const other = meaningOf(start, OTHER_FILES);
  if (other) refuseFile(`the file is ${other}; ${EXPECTED_FORMATS}`);
  if (/^\{["}]/.test(start.slice(8))) return 'safetensors';
  if (ONNX_FIRST_BYTES.includes(start.charAt(0))) return 'onnx';
  return refuseFile(`the file is truncated or in an unknown format; ${EXPECTED_FORMATS}`);
}
