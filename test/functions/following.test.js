import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { following, LOOK_EVERY_MS } from "../../functions/support/following.ts";
import { logger } from "../../functions/support/monitoring.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function siteOf(parameter) {
  const read = async () => structuredClone(await parameter.value);
  return following(read, async ({ portalUrl }) => ({ portalUrl }));
}

it("gives a warm site the host name of a later deployment, and keeps the site until then", async () => {
  const parameter = { value: { portalUrl: "https://old.example" } };
  const site = siteOf(parameter);
  const first = await site();
  vi.advanceTimersByTime(LOOK_EVERY_MS);
  expect(await site()).toBe(first);
  parameter.value = { portalUrl: "https://new.example" };
  expect(await site()).toBe(first);
  vi.advanceTimersByTime(LOOK_EVERY_MS);
  expect(await site()).toEqual({ portalUrl: "https://new.example" });
});

it("looks again after the clock has been put back", async () => {
  const parameter = { value: { portalUrl: "https://old.example" } };
  const site = siteOf(parameter);
  await site();
  parameter.value = { portalUrl: "https://new.example" };
  vi.setSystemTime(Date.now() - 3_600_000);
  expect(await site()).toEqual(parameter.value);
});

it("fails until the parameter has once been read, and then rides out its faults", async () => {
  const warn = vi.spyOn(logger, "warn").mockImplementation(() => {});
  const parameter = { value: Promise.reject(new Error("Rate exceeded")) };
  const site = siteOf(parameter);
  await expect(site()).rejects.toThrow("Rate exceeded");
  parameter.value = { portalUrl: "https://a.example" };
  const first = await site();
  vi.advanceTimersByTime(LOOK_EVERY_MS);
  parameter.value = Promise.reject(new Error("Rate exceeded"));
  expect(await site()).toBe(first);
  expect(warn).toHaveBeenCalledOnce();
});
