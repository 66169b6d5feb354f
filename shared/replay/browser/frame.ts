/** Calls back as soon as the parser has made the page's frame. */
export function whenFramed(use: (frame: HTMLIFrameElement) => void): void {
  const observer = new MutationObserver(() => {
    const frame = document.querySelector("iframe");
    if (!frame) return;
    observer.disconnect();
    // The server never sees a fragment. On Back and Forward, the browser restores the frame's own.
    if (location.hash && !cameByHistory()) frame.src = frame.src.replace(/#.*/s, "") + location.hash;
    use(frame);
  });
  observer.observe(document, { childList: true, subtree: true });
}

export function cameByHistory(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "back_forward";
}
