import { type ReactNode, useLayoutEffect, useRef } from 'react'

const GAP = 6

/** Floats beside its parent element, in the browser's top layer, because the sidebar's rail and the header of 0.2 clip what they hold. */
export function Bubble({ side, children }: { side: 'above' | 'below'; children: ReactNode }) {
  const root = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const bubble = root.current
    const anchor = bubble?.parentElement?.getBoundingClientRect()
    if (!bubble || !anchor) return
    bubble.popover = 'manual'
    bubble.togglePopover(true)
    bubble.style.top = `${side === 'below' ? anchor.bottom + GAP : anchor.top - GAP - bubble.offsetHeight}px`
    bubble.style.left = `${Math.min(anchor.left, window.innerWidth - GAP - bubble.offsetWidth)}px`
  })
  return (
    <div ref={root} className="ck-floating ck-bubble">
      {children}
    </div>
  )
}
