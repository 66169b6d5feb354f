/** pako's port of zlib's own interface, which comes with no types. */
declare module "pako/lib/zlib/inflate.js" {
  export interface ZStream {
    input?: Uint8Array;
    next_in?: number;
    avail_in?: number;
    output?: Uint8Array;
    next_out?: number;
    avail_out?: number;
    total_in: number;
    total_out: number;
    msg?: string;
  }
  const zlib: {
    inflateInit2(stream: ZStream, windowBits: number): number;
    inflate(stream: ZStream, flush: number): number;
  };
  export default zlib;
}
