export const SOURCE_HASH = 'd15e318e1e2c0a609da176133e928aff89ca50424c7d5f9ea986b8cf6665aa8c';
export const BUILD_ID = 219538200;
