// What the module imports. js/runtime/call.ts is the host, and catches its own exceptions.
addToLibrary({
  hostRead__sig: 'vidpp',
  hostRead: (input, offset, length, to) => Module.host.read(HEAPU8, input, offset, length, to),
  hostWrite__sig: 'vidpp',
  hostWrite: (output, offset, length, from) => Module.host.write(HEAPU8, output, offset, length, from),
  hostAllocate__sig: 'iiiiddpp',
  hostAllocate: (output, dtype, bitOrder, rowBytes, size, shape, rank) =>
    Module.host.allocate(output, dtype, bitOrder, rowBytes, size, shape, rank),
  hostReply__sig: 'vpp',
  hostReply: (numbers, count) => Module.host.reply(numbers, count),
});
