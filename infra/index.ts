export { CarrelStack, type CarrelStackProps } from "./carrel-stack.ts";
export { ReadingRoom, type ReadingRoomProps } from "./reading-room.ts";
