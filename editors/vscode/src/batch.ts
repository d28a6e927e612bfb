/** Returns a function that runs `flush` once after `delayMs`, however often it is called meanwhile. */
export function batched(delayMs: number, flush: () => void): () => void {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    setTimeout(() => {
      waiting = false;
      flush();
    }, delayMs);
  };
}
