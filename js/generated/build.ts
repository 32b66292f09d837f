export const SOURCE_HASH = '401588e77fffa0ea74406822917b8aed8cd9807a0dddc037da753ae5ffab911e';
export const BUILD_ID = 67197070;
