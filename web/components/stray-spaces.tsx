import { linkHere, type Place } from "../place.js";

/** Spaces and invisible characters at either end, as copying from a log or a chat leaves them. */
const STRAY = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;
/** A search ignores spaces. */
const FREE_TEXT = "q";

/** A name may end in a space, so a look-up keeps it. But far more often it is why nothing was found. */
export function StraySpaces({ params }: Pick<Place, "params">) {
  return Object.entries(params).map(([name, value = ""]) => {
    const bare = value.replace(STRAY, "");
    if (bare === value || name === FREE_TEXT) return null;
    return (
      <p key={name} class="note warn" role="status">
        <span>
          <code class="exact">"{value}"</code> has a space at its start or end, so it is not the same as{" "}
          <code>"{bare}"</code>.
        </span>
        <a href={linkHere({ [name]: bare })}>Leave the space out</a>
      </p>
    );
  });
}
