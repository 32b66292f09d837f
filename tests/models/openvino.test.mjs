import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { dequantize } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, floatsOf, openTensor, sequence, temporaryFolder } from './helpers.mjs';
import { bytesOf, packLowFirst } from './writers/bytes.mjs';
import { constant, convert, decompress, layer, writeOpenVino } from './writers/openvino.mjs';

const openXml = ({ xml, bin }, name = 'w') => openTensor(bytesOf(xml), name, { externalData: { 'any.bin': bin } });
const open = (results, name) => openXml(writeOpenVino(results), name);
const floats = (name, values, shape) => constant(name, 'f32', shape, Float32Array.from(values));
const W = constant('w', 'u8', [2, 2], [1, 2, 3, 4]);
const S = floats('s', [2], []);
const INPUT = layer('Parameter');

const TYPES = [
  ['boolean', [1, 0, 1], [1, 0, 1]],
  ['u1', [0b10111111], [1, 0, 1]],
  ['u2', [0b11_100111], [3, 1, 2]],
  ['u4', [0xf1, 0x73], [1, 15, 3]],
  ['i4', [0xf1, 0x78], [1, -1, -8]],
  ['nf4', [0xf0, 0x07], [-1, 1, 0]],
  ['f4e2m1', [0xf1, 0x03], [0.5, -6, 1.5]],
  ['u8', [255, 0, 1], [255, 0, 1]],
  ['i8', [255, 0, 1], [-1, 0, 1]],
  ['f8e4m3', [0x7e, 0x38, 0x7f], [448, 1, Number.NaN]],
  ['f8e5m2', [0x7b, 0x3c, 0x7c], [57344, 1, Number.POSITIVE_INFINITY]],
  ['f8e8m0', [127, 130, 255], [1, 8, Number.NaN]],
  ['f16', Uint16Array.of(0x3c00, 0xc000, 1), [1, -2, 2 ** -24]],
  ['bf16', Uint16Array.of(0x3f80, 0xc000, 0), [1, -2, 0]],
  ...Object.entries({
    u16: Uint16Array,
    i16: Int16Array,
    u32: Uint32Array,
    i32: Int32Array,
    f32: Float32Array,
    f64: Float64Array,
  }).map(([type, Type]) => [type, Type.of(-1.5, 0, 300), [...Type.of(-1.5, 0, 300)]]),
  ['i64', BigInt64Array.of(-1n, 0n, 1n), [-1, 0, 1]],
  ['u64', BigUint64Array.of(2n ** 63n, 0n, 1n), [2 ** 63, 0, 1]],
];
for (const [type, bytes, expected] of TYPES) {
  test(`reads ${type}`, async () => assertValues(await open([constant('w', type, [3], bytes)]), expected));
}

for (const bits of [3, 6]) {
  test(`reads u${bits}, whose groups of 3 bytes run over the ends of rows`, async () => {
    const values = sequence(35, (i) => (11 * i + (i >> 3)) % 2 ** bits);
    const [count, low] = [24 / bits, (2 * bits) / 3];
    const bytes = sequence(Math.ceil(35 / count), (group) => {
      const codes = sequence(count, (i) => values[group * count + i] ?? 0);
      const lows = codes.reduce((word, code) => (word << low) | (code % 2 ** low), 0);
      return [lows >> 8, lows & 255, codes.reduce((byte, code) => (byte << (bits - low)) | (code >> low), 0)];
    }).flat();
    const codes = constant('w', `u${bits}`, [7, 5], bytes);
    const tensor = await open([codes]);
    await assertValues(tensor, values);
    assert.deepEqual([...(await tensor.readBytes())], bytes);
    await assertRefused(tensor.readBytes({ rows: [0, 1] }), /rows/, 'ARGUMENT');
    await assertValues(
      await open([decompress(codes, S)]),
      values.map((code) => 2 * code),
    );
    await assertRefused((await open([{ ...codes, bytes: bytes.slice(1) }])).read(), /groups of 3/);
  });
}

test('u3 and u6 are a plain stream from the lowest bit after release 2026.4', async () => {
  const saved = (release) => `<info name="OpenVINO Runtime" value="${release}-1-main" />`;
  for (const [type, release, bytes, expected] of [
    ['u3', '2026.5.0', [0b11_010_001, 0b1000], [1, 2, 3, 4]],
    ['u6', '2027.0.0', [0b10_000001, 0b0011_0000, 0b111111_00], [1, 2, 3, 63]],
    ['u6', '2026.4.1', [0x12, 0x3f, 0b11], [1, 2, 3, 63]],
  ])
    await assertValues(await openXml(writeOpenVino([constant('w', type, [4], bytes)], saved(release))), expected);
});

test('integers of 16 bits are scaled like those of 8, and of 32 bits where they are made floats', async () => {
  const half = floats('s', [0.5], []);
  for (const type of ['i16', 'u16']) {
    const codes = constant('w', type, [1], Int16Array.of(100));
    await assertValues(await open([decompress(codes, half)]), [50]);
    await assertRefused((await open([layer('Divide', convert(codes), half)])).readFloat32(), /Divide layer scales it/);
  }
  const wide = convert(constant('w', 'i32', [1], Int32Array.of(100)));
  const scaledAs = (type) => open([layer('Multiply', { ...wide, data: `destination_type="${type}"` }, half)]);
  await assertValues(await scaledAs('f32'), [50]);
  await assertValues(await scaledAs('i64'), [100]);
});

test('the order of u2 goes by the release that wrote the file', async () => {
  const [older, newer] = [
    [0, 1, 2, 3],
    [3, 2, 1, 0],
  ];
  const converted = (release) => `<Runtime_version value="${release}-19140-c01cd93e24d-releases/2025/2" />`;
  const saved = (release) => `<info name="OpenVINO Runtime" value="${release}-1-main" />`;
  for (const [info, expected] of [
    ['', newer],
    [converted('2024.6.0'), older],
    [converted('2025.2.0'), older],
    [converted('2025.3.0'), newer],
    [converted('2025.10.0'), newer],
    [converted('custom'), newer],
    [saved('2025.2.0'), older],
    [converted('2025.2.0') + saved('2026.0.0'), newer],
  ]) {
    await assertValues(await openXml(writeOpenVino([constant('w', 'u2', [4], [0b00011011])], info)), expected);
  }
});

test('a scale and a zero point broadcast over the codes, each in its own way', async () => {
  const shape = [3, 2, 3];
  const codes = sequence(18, (i) => (5 * i) % 16);
  const shapes = [[], [3], [2, 1], [3, 1, 1], [3, 2, 1], [3, 1, 3], [1, 3, 2, 3]];
  const countOf = (sizes) => sizes.reduce((count, size) => count * size, 1);
  const positionIn = (sizes, i) => {
    const [a, b, c] = [1, 1, 1, ...sizes].slice(-3);
    return ((Math.floor(i / 6) % a) * b + ((Math.floor(i / 3) % 2) % b)) * c + ((i % 3) % c);
  };
  for (const ofScale of shapes) {
    for (const ofZero of shapes) {
      const [scales, zeros] = [
        sequence(countOf(ofScale), (i) => i + 1.5),
        sequence(countOf(ofZero), (i) => (i + 3) % 16),
      ];
      const zeroPoint = convert(constant('z', 'u4', ofZero, packLowFirst(zeros, 4)));
      const weights = constant('w', 'u4', shape, packLowFirst(codes, 4));
      const tensor = await open([layer('Reshape', decompress(weights, floats('s', scales, ofScale), zeroPoint))]);
      const expected = codes.map(
        (code, i) => (code - zeros[positionIn(ofZero, i)]) * scales[positionIn(ofScale, i)] + 0,
      );
      await assertValues(tensor, expected);
      assert.deepEqual(
        Array.from(dequantize(await tensor.read()).data, (value) => value + 0),
        expected,
      );
    }
  }
  await assertRefused((await open([decompress(W, floats('s', [1, 2, 3], [3]))])).readFloat32(), /does not broadcast/);
});

test('scales, zero points, masks and floats are plain', async () => {
  const zeroPoint = constant('z', 'u8', [], [1]);
  const graph = [decompress(W, convert(constant('s', 'f8e4m3', [], [0x40])), convert(zeroPoint))];
  await assertValues(await open(graph), [0, 2, 4, 6]);
  await assertValues(await open(graph, 's'), [2]);
  await assertValues(await open(graph, 'z'), [1]);
  await assertValues(await open([decompress(W, INPUT)]), [1, 2, 3, 4]);
  await assertValues(await open([decompress(layer('StridedSlice', W, INPUT), INPUT)]), [1, 2, 3, 4]);
  await assertValues(await open([layer('Multiply', layer('Gather', INPUT, convert(W)), S)]), [1, 2, 3, 4]);
  await assertValues(await open([decompress(INPUT, S, convert(W))]), [1, 2, 3, 4]);
  await assertValues(await open([decompress(floats('w', [3], [1]), S)]), [3]);
});

test('codes that are scaled in another way are refused as numbers, and still given as codes', async () => {
  const table = floats('table', [1, 2, 3, 4, 5], [5]);
  for (const graph of [
    [decompress(W, layer('Multiply', S, S))],
    [layer('Multiply', S, convert(W))],
    [layer('Divide', convert(W), S)],
    [layer('Multiply', layer('Transpose', convert(W)), S)],
    [layer('Multiply', layer('Gather', table, convert(W)), S)],
    [{ ...decompress(W, S), data: 'auto_broadcast="pdpd"' }],
    [decompress(W, S), decompress(W, floats('other', [3], []))],
    [decompress(layer('Gather', W, INPUT), S, S)],
    [decompress(layer('Gather', W, INPUT), layer('Gather', table, INPUT))],
    [decompress(layer('MatMul', INPUT, layer('Subtract', convert(W), S)), layer('Multiply', INPUT, S))],
    [layer('Multiply', S, layer('Convolution', INPUT, convert(W)))],
  ]) {
    const tensor = await open(graph);
    assert.match(tensor.encoding, /not decoded/);
    await assertRefused(tensor.readFloat32(), /scale/);
    assert.deepEqual([...(await tensor.read()).data], [1, 2, 3, 4]);
  }
});

test('nested bodies have layer ids of their own', async () => {
  const loop = (body) => ({ type: 'Loop', body });
  const graph = [decompress({ ...W, name: 'outer' }, floats('t', [3], [])), loop([loop([decompress(W, S)])])];
  await assertValues(await open(graph), [2, 4, 6, 8]);
  await assertValues(await open(graph, 'outer'), [3, 6, 9, 12]);
  const deep = sequence(100).reduce((inner) => [loop(inner)], [W]);
  await assertRefused(open(deep), /nesting/, 'LIMIT');
});

test('reads XML as editors and other libraries save it', async () => {
  const { xml, bin } = writeOpenVino([{ ...W, name: 'a>b &amp;lt; &quot;é&#233;&#x1F600;' }]);
  for (const text of [
    xml,
    `\ufeff${xml.replaceAll('\n', '\r\n')}`,
    xml.replaceAll('"', "'"),
    xml.replace(/.*\n/, ''),
    xml.replace('<net', `<!-- ${'a licence <layer> '.repeat(20)} -->\n<!DOCTYPE net>\n<net`),
  ]) {
    await assertValues(await openXml({ xml: text, bin }, 'a>b &lt; "éé😀'), [1, 2, 3, 4]);
  }
});

test('a tag may lie across two slices of a long file', async () => {
  const { xml, bin } = writeOpenVino([{ ...W, name: 'a>é' }]);
  for (const shift of [2, 3]) {
    const filler = ' '.repeat(2 ** 22 - xml.indexOf('a>é') - shift);
    await assertValues(await openXml({ xml: xml.replace('<layers>', `${filler}<layers>`), bin }, 'a>é'), [1, 2, 3, 4]);
  }
});

test('finds the .bin beside the .xml, lists tensors without it, and gives rt_info', async (context) => {
  const { xml, bin } = writeOpenVino([W], '<nncf><mode value="int4_sym" /></nncf>');
  const folder = temporaryFolder(context);
  writeFileSync(join(folder, 'net.v2.xml'), xml);
  const model = await openModelFile(join(folder, 'net.v2.xml'));
  assert.deepEqual(
    [model.format, model.metadata],
    ['openvino', { name: 'tests', version: 11, 'nncf.mode': 'int4_sym' }],
  );
  await assertRefused(model.tensors[0].readFloat32(), /net\.v2\.bin" is missing/);
  writeFileSync(join(folder, 'net.v2.bin'), bin);
  for (const path of [join(folder, 'net.v2.xml'), folder])
    assert.deepEqual(await floatsOf((await openModelFile(path)).tensors[0]), [1, 2, 3, 4]);
  await assertRefused((await openXml({ xml, bin: bin.subarray(1) })).read(), /past the end/);
});

test('refuses XML that is damaged, too old or something else', async () => {
  const { xml, bin } = writeOpenVino([decompress(W, S)]);
  const changed = (from, to) => openXml({ xml: xml.replace(from, to), bin });
  await assertRefused(changed('version="11"', 'version="7"'), /IR version is 7/);
  await assertRefused(changed('<net', '<Error><net'), /HTML or XML page/);
  await assertRefused(changed('offset="', 'offset="-'), /expected digits/);
  await assertRefused(changed(/shape="2, 2"/, ''), /has no shape/);
  await assertRefused(changed('id="1"', 'id="0"'), /two layers/);
  await assertRefused(changed('to-port="1"', 'to-port="0"'), /edge/);
  await assertRefused(changed('</layer>', ''), /damaged/);
  await assertRefused(changed('<layers>', `<!--${'<'.repeat(2 ** 23)}`), /comment/, 'LIMIT');
  await assertRefused((await changed('"u8"', '"string"')).read(), /string, is not supported/);
  await assertRefused(openModel(Buffer.from(`\ufeff${xml}`, 'utf16le')), /UTF-16/);
  for (let length = 0; length < xml.length - 1; length++)
    await assertRefused(openModel(bytesOf(xml.slice(0, length))), /./);
});
