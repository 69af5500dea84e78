// Pinned at 1.5.0, which has no declarations: 1.6.0 has them, and crashes Node 20 on import.
declare module 'fs-native-extensions' {
  export function tryLock(fd: number): boolean;
  export function waitForLock(fd: number, options: { shared: boolean }): Promise<void>;
}
