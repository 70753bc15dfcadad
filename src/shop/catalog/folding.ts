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

/** `fold` as SQL, for a database in UTF-8. `text` is an expression that is cheap to repeat. */
export function foldSql(text: string): string {
  // translate() searches its list from the start, so the commonest characters lead. It drops those at the end.
  const common = [..." eaiornltscudmpgbhfkvyzwxjq0123456789-"].map((each) => [each, each] as const);
  const pairs = [...common, ...FOLDED].sort(([, a], [, b]) => b.length - a.length);
  const [from, to] = [0, 1].map((side) => literal(pairs.map((pair) => pair[side]).join("")));
  const folded = Object.entries(LIGATURES).reduce(
    (sql, [ligature, letters]) => `replace(${sql}, ${literal(ligature)}, '${letters}')`,
    `translate(${foldAsciiSql(text)}, ${from}, ${to})`,
  );
  return `CASE WHEN octet_length(${text}) = length(${text}) THEN ${foldAsciiSql(text)} ELSE ${folded} END`;
}

export function foldAsciiSql(text: string): string {
  return `lower(${text} COLLATE "C")`;
}

export function foldFunction(sql: typeof foldSql): string {
  return `CREATE OR REPLACE FUNCTION corral_fold(given text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $body$ SELECT ${sql("given")} $body$`;
}

/** Written in ASCII, so that a database of any encoding can be sent it. */
function literal(text: string): string {
  const escaped = text.replace(
    /[^a-z0-9 ]/g,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `E'${escaped}'`;
}
