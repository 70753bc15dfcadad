/** Two services that are mounted on one origin each have their own entries. */
const SUFFIX = `:${location.pathname}`;

/** Text that lasts through a reload, until the tab closes or the key is forgotten. */
export const tabStorage = {
  get: (name: string): string | null => sessionStorage.getItem(`corral.${name}${SUFFIX}`),
  set: (name: string, text: string): void => sessionStorage.setItem(`corral.${name}${SUFFIX}`, text),
  clear(): void {
    for (const name of Object.keys(sessionStorage)) {
      if (name.startsWith("corral.") && name.endsWith(SUFFIX)) sessionStorage.removeItem(name);
    }
  },
};
