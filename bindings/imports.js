// What the module imports. js/core/transfer.ts is the host, and catches its own exceptions.
addToLibrary({
  // `Module` has so many keys that V8 looks them up slowly, so the host is kept in an object of its own.
  $link: "Module['link']",
  hostRead__sig: 'vidpp',
  hostRead__deps: ['$link'],
  hostRead: (input, offset, length, to) => link.host.read(input, offset, length, to),
  hostWrite__sig: 'vidpp',
  hostWrite: (output, offset, length, from) => link.host.write(output, offset, length, from),
  hostTransfer__sig: 'vididp',
  hostTransfer: (output, offset, input, fromOffset, length) =>
    link.host.transfer(output, offset, input, fromOffset, length),
  hostAllocate__sig: 'iiiiddpp',
  hostAllocate: (output, dtype, bitOrder, rowBytes, size, shape, rank) =>
    link.host.allocate(output, dtype, bitOrder, rowBytes, size, shape, rank),
  hostInputAddress__sig: 'pi',
  hostInputAddress: (input) => link.host.inputAddress(input),
  hostOutAddress__sig: 'p',
  hostOutAddress: () => link.host.outAddress(),
  hostFormat__sig: 'vdp',
  hostFormat: (number, to) => {
    for (const letter of `${number}\0`) HEAPU8[to++] = letter.charCodeAt(0);
  },
  hostReply__sig: 'vipp',
  hostReply: (name, numbers, count) => link.host.reply(name, numbers, count),
  hostShare__sig: 'vipp',
  hostShare: (output, shape, rank) => link.host.share(output, shape, rank),
});
