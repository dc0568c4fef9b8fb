import { type ReactNode, useId } from 'react'

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  const heading = useId()
  return (
    <section className="ck-section" aria-labelledby={heading}>
      <header>
        <h3 id={heading}>{title}</h3>
        {aside}
      </header>
      {children}
    </section>
  )
}
