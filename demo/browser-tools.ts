/** The page runs these. The servers only pass the calls on. */
export const browserTools = {
  read_time_zone: {
    description: 'Gives the time zone that the user’s browser is set to.',
    execute: () => Intl.DateTimeFormat().resolvedOptions().timeZone,
  },
}
