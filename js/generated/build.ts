export const SOURCE_HASH = '139d0cc01fadfba6f318b983de6ce5ec25411adf1628b874a319f5d92040672e';
export const BUILD_ID = 20566220;
