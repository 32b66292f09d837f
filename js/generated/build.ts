export const SOURCE_HASH = '739a49005a6606a4de6af566c9ce493de8ff9cc88967f1fa5136954c26d5dbdd';
export const BUILD_ID = 121218192;
