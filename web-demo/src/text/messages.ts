// The library's messages name its functions, arguments and options. A visitor has only the page's fields.

const CALLER = /^[a-z]\w+: (tensor (["']).*?\2: )?/;

const FIELD_TERMS: [RegExp, string][] = [
  [/^values has (\S+) at index \d+; expected (.*) for (\w+)$/, '$1 does not fit $3, which holds $2'],
  [
    /^shape is (.*) for a tensor of .*\((\d+) elements?\); expected as many elements/,
    'the sizes $1 must multiply to $2, the number of elements',
  ],
  [
    /^shape is (.*) for a tensor of .*\((\d+) elements?\); expected sizes that divide.*/,
    'the $2 elements do not divide evenly into $1',
  ],
  [/^shape is .*; expected no 0.*/, 'a size cannot be 0 here'],
  [/^shape is .*; expected at most one -1/, 'only one size can be -1'],
  [/^shape is .*; expected no size below -1/, 'a size cannot be negative, apart from one -1'],
  [/^tensor has the shape .*; expected sizes of 0 or more/, 'a size cannot be negative'],
  [/^tensor has rank (\d+); the limit is (\d+)/, 'that is $1 axes, and a tensor has at most $2'],
  [
    /^permutation is .*; expected each of the tensor's (\d+) axes once/,
    'name each of the $1 axes once, counting from 0',
  ],
  [/^indices has (\S+) at index \d+ (\[.*\]); expected (.*) on axis \d+/, 'the index $1 at $2 must be $3'],
  [
    /^indices has the shape (.*); expected the rank of data, (.*), and .* axis (\d)/,
    'Indices is $1 and Data is $2, but Indices may be larger only along axis $3',
  ],
  [/^eps is .*; expected (.*)/, 'type $1'],
  [
    /^the variance of group \d+ of data is past .*/,
    'these numbers are so far apart that their variance is too large for float64',
  ],
  [/^logits has NaN at index \d+ (\[.*\]).*/, 'the logit at $1 is NaN, so its frame has no best class'],
  [
    /^init has the shape \[(\d+)\]; the variable is bound to \[(\d+)\].*/,
    'this has length $1, but each chunk has length $2',
  ],
  [
    /^(\w+) has no code on both sides of zero; .*/,
    '$1 cannot be symmetric. Raise Bits, or set Number type to “uint, zero point”',
  ],
  [
    /^tensor has (NaN|-?Infinity) at index .*/,
    'as float32 this tensor holds $1, which no scale fits. Choose float16, bfloat16 or float32',
  ],
  [
    /^tensor has (\S+) at index .*; expected a smaller magnitude.*/,
    'this tensor holds $1, which is too large for this type',
  ],
  [/^blockShape has (\d+) on axis 0; expected a divisor of (\d+)/, 'a block of height $1 does not divide $2 rows'],
  [/^blockShape has (\d+) on axis 1; expected a divisor of (\d+)/, 'a block of width $1 does not divide $2 columns'],
];

const FILE_TERMS: [RegExp, string][] = [
  [
    /expected it beside the model, or in externalData/,
    'choose or drop it together with the model, or open their folder',
  ],
  [/expected config\.json, or the config option, to say/, 'open it together with its config.json'],
  [/; readBytes\(\) gives them as stored/, ''],
  [
    /(expected credentials|credentials go) in the option headers.*/,
    'this page cannot sign in, so download the file and open that',
  ],
  [/the list of files (holds \d+ models: .*); expected one/, 'the choice $1; open one at a time'],
  [/the list of files/, 'the choice'],
];

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const isLibrarys = error instanceof Error && error.name === 'TensorError';
  if (!isLibrarys) return message;
  const terms = [...FIELD_TERMS, ...FILE_TERMS];
  return terms.reduce((text, [term, wording]) => text.replace(term, wording), message.replace(CALLER, ''));
}

/** A message that stands alone. A first word that is a type, such as int4, keeps its case. */
export function asSentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z]*\b)/, (letter) => letter.toUpperCase()).replace(/[^.?]$/, '$&.');
}
