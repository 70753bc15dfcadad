const STROKES = {
  overview: "M3 12h4l3-8 4 16 3-8h4",
  catalog: "M4 7.5 12 3l8 4.5v9L12 21l-8-4.5zM4 7.5l8 4.5 8-4.5M12 12v9",
  import: "M12 15V4M8 8l4-4 4 4M4 14v6h16v-6",
  orders: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9 8h6M9 12h6",
  outbox: "M3 11 21 3l-8 18-2-8zM11 13l10-10",
  locks: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  keys: "M4 16a4 4 0 1 0 8 0 4 4 0 0 0-8 0M11 13l9-9M16 8l3 3",
  leaderboards: "M3 20v-8h6M9 20V5h6v15M15 15h6v5H3",
  queues: "M4 6h16M4 12h16M4 18h9M17 16l3 2-3 2",
  sessions: "M8 8a4 4 0 1 0 8 0 4 4 0 0 0-8 0M5 21a7 6 0 0 1 14 0",
  limiters: "M5 19a9 9 0 1 1 14 0M12 14l4-5",
  notifications: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
  eviction: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}
