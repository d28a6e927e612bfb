import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

const waiting = new WeakMap<Element, () => void>();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) waiting.get(target)?.();
});

/** Whether an element has been on the screen yet. Work that only the eye needs waits for that. */
export function useSeen(): [RefObject<HTMLDivElement | null>, boolean] {
  const element = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const target = element.current;
    if (seen || !target) return;
    waiting.set(target, () => setSeen(true));
    observer.observe(target);
    return () => observer.unobserve(target);
  }, [seen]);
  return [element, seen];
}

/** Whether the browser may skip an element while it is off the screen. It must have been measured first. */
export function useSkippable(isOld: boolean): boolean {
  const [skippable, setSkippable] = useState(false);
  useEffect(() => setSkippable(isOld), [isOld]);
  return skippable;
}
