/** Whether `time` lies within `milliseconds` of now. One far in the future is from a clock that has been put back. */
export function isRecent(time: number, milliseconds: number): boolean {
  return Math.abs(Date.now() - time) < milliseconds;
}
