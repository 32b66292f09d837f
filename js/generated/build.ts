export const SOURCE_HASH = 'e0bd3fd4a0fce082a0e72147decd2b1e17b03e8dd8c017d6102b03c09b05bb4c';
export const BUILD_ID = 235656189;
