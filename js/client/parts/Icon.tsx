const PATHS = {
  keeper: 'M5 2.5H2.5v11H5M11 2.5h2.5v11H11M6 10.5h4M6 8h4M6 5.5h2',
  handoff:
    'M4 2h8a2.2 2.2 0 0 1 2.2 2.2v5.6A2.2 2.2 0 0 1 12 12H7.5L4.5 14.3V12H4a2.2 2.2 0 0 1-2.2-2.2V4.2A2.2 2.2 0 0 1 4 2zM5.2 7h5.4M8.7 5l2 2-2 2',
  edit: 'M10.2 3.3l2.5 2.5M2.5 13.5l.7-3.2 7.6-7.6a1.2 1.2 0 0 1 1.7 0l.8.8a1.2 1.2 0 0 1 0 1.7l-7.6 7.6z',
  search: 'M12 7.25a4.75 4.75 0 1 1-9.5 0 4.75 4.75 0 0 1 9.5 0zM10.7 10.7l3 3',
  remove: 'M4 4l8 8M12 4l-8 8',
  chevron: 'M4.5 9.75L8 6.25l3.5 3.5',
}

export function Icon({ name, size = 16 }: { name: keyof typeof PATHS; size?: number }) {
  return (
    <svg className="ck-icon" width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
