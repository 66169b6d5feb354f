import { Jimp } from "../../shared/thumbnails/jimp.ts";

const COLOURS = { red: 0xff0000ff, green: 0x00ff00ff, blue: 0x0000ffff };

export function picture(colour, type = "image/png") {
  return new Jimp({ width: 80, height: 200, color: COLOURS[colour] }).getBuffer(type);
}

export async function colourOf(bytes) {
  const rgb = [...(await Jimp.fromBuffer(Buffer.from(bytes))).bitmap.data.subarray(0, 3)];
  return Object.keys(COLOURS)[rgb.indexOf(Math.max(...rgb))];
}
