export const SOURCE_HASH = '62e75ece1ff14ddb7e6cbe48614fd2672c7f9c42939cec8d0cb74f85543b4a49';
export const BUILD_ID = 103708140;
