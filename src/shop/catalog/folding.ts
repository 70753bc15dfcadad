// Takes letter case and accents out of text, the same way here and in Postgres. Postgres's own lower()
// follows the server's locale, and unaccent is an extension. Indexes hold the result: never change it.

/** Latin and its accents, Greek, Cyrillic, Armenian, Vietnamese, punctuation, and full-width ASCII. */
const RANGES = [
  [0x00a0, 0x024f],
  [0x02b9, 0x02bc],
  [0x0300, 0x0556],
  [0x1e00, 0x1fff],
  [0x2000, 0x206f],
  [0x2122, 0x2122],
  [0x3000, 0x3011],
  [0xff01, 0xff5e],
] as const;

/** Letters whose stroke or missing dot Unicode does not count as an accent, and signs that end a word. */
const LOOK_ALIKES: Record<string, string> = {
  ...{ ı: "i", ø: "o", đ: "d", ð: "d", ħ: "h", ł: "l", ŧ: "t", ς: "σ" },
  ...{ ʹ: " ", ʺ: " ", ʻ: " ", ʼ: " ", "™": " " },
};
const LIGATURES = { ß: "ss", æ: "ae", œ: "oe", þ: "th", ĳ: "ij" };

function foldCharacter(character: string): string {
  if (/[\p{M}\u00ad]/u.test(character)) return "";
  const bare = character.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  const letter = bare.length === 1 ? bare : character.toLowerCase();
  return LOOK_ALIKES[letter] ?? (/[\p{L}\p{N}%_!-~]/u.test(letter) ? letter : " ");
}

const FOLDED = new Map(
  RANGES.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, at) => String.fromCharCode(first + at)),
  )
    .map((character) => [character, foldCharacter(character)] as const)
    .filter(([character, folded]) => character !== folded),
);

/** `Crème` and `CREME` both give `creme`. */
export function fold(text: string): string {
  return text
    .replace(/[A-Z]|[^\0-\x7f]/g, (each) => FOLDED.get(each) ?? (each < "\x80" ? each.toLowerCase() : each))
    .replace(/[ßæœþĳ]/g, (ligature) => LIGATURES[ligature as keyof typeof LIGATURES]);
}

/** Gives the PL/pgSQL that folds a variable in place. */
export type FoldStatements = (variable: string) => string;

/** All that a database can do whose encoding is not UTF-8. */
export const foldAscii: FoldStatements = (text) => `${text} := ${lowerAscii(text)};`;

/**
 * Replaces one character at a time, wherever it stands, until none is left to fold. `translate` would
 * search its long list for every character, which makes Cyrillic or Chinese text fifty times dearer.
 */
export const foldUnicode: FoldStatements = (text) => {
  const characters = [...new Set([...FOLDED.keys(), ...Object.keys(LIGATURES)])];
  const folded = JSON.stringify(Object.fromEntries(characters.map((each) => [each, fold(each)])));
  return `${foldAscii(text)}
    DECLARE letter text COLLATE "C";
    BEGIN
      WHILE NOT ${isAscii(text)} LOOP
        letter := substring(${text} FROM ${literal(`[${characters.join("")}]`)});
        EXIT WHEN letter IS NULL;
        ${text} := replace(${text}, letter, ${literal(folded)}::jsonb ->> letter);
      END LOOP;
    END;`;
};

/** Its low cost has the planner try a condition on it before one on `corral_words`. */
export function foldFunction(foldStatements: FoldStatements): string {
  return `CREATE OR REPLACE FUNCTION corral_fold(given text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10 AS $body$
    DECLARE folded text COLLATE "C" := given;
    BEGIN ${foldStatements("folded")} RETURN folded; END $body$`;
}

/** `fold` as an expression, which spares plain text the call. `text` must be cheap to repeat. */
export function foldSql(text: string): string {
  return `(CASE WHEN ${isAscii(text)} THEN ${lowerAscii(text)} ELSE corral_fold(${text}) END) COLLATE "C"`;
}

function isAscii(text: string): string {
  return `octet_length(${text}) = length(${text})`;
}

function lowerAscii(text: string): string {
  return `lower(${text} COLLATE "C")`;
}

/** Written in ASCII, so that a database of any encoding can be sent it. */
function literal(text: string): string {
  const escaped = text.replace(
    /[^ -~]|['\\$]/g,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `E'${escaped}'`;
}
