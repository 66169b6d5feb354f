import { createJimp } from "@jimp/core";
import jpeg from "@jimp/js-jpeg";
import png from "@jimp/js-png";
import { methods as crop } from "@jimp/plugin-crop";
import { methods as resize } from "@jimp/plugin-resize";

/** In its own file, so that Jimp is loaded only when there is an image to scale. */
export const Jimp = createJimp({ formats: [png, jpeg], plugins: [crop, resize] });
