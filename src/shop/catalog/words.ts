// What a product is found by, and what a search asks for. The two must split text alike.
import { invalidInput } from "../../support/errors.js";
import { type FoldStatements, fold } from "./folding.js";

const MAX_WORDS = 16;

/** All of ASCII but letters, digits, % and _. Postgres reads the same pattern. */
const BETWEEN_WORDS = String.raw`[\x01-\x24\x26-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]+`;
const betweenWords = new RegExp(BETWEEN_WORDS);

/** The indexed expression. */
export const PRODUCT_WORDS = "corral_words(sku, name, category, tags)";

/**
 * Gives a product's words, and its whole SKU behind a space, where no word's prefix can match it.
 * `BOX_L` is one word, and also two.
 */
export function wordsFunction(foldStatements: FoldStatements): string {
  return `CREATE OR REPLACE FUNCTION corral_words(sku text, name text, category text, tags text[]) RETURNS tsvector
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $body$
    DECLARE words text COLLATE "C" := concat_ws(' ', sku, name, category, array_to_string(tags, ' '));
      code text COLLATE "C" := sku;
    BEGIN
      ${foldStatements("words")}
      ${foldStatements("code")}
      IF strpos(words, '_') > 0 OR strpos(words, '%') > 0 THEN
        words := words || ' ' || translate(words, '%_', '  ');
      END IF;
      RETURN array_to_tsvector(
        array_remove(regexp_split_to_array(words, '${BETWEEN_WORDS}'), '') || (' ' || code));
    END $body$`;
}

/** A search's words, folded. It may have none, as `?!` does. */
export function wordsOf(q: string): string[] {
  const words = [...new Set(fold(q).split(betweenWords).filter(Boolean))];
  if (words.length > MAX_WORDS) throw invalidInput("q", `must have at most ${MAX_WORDS} words`);
  return words;
}

/** A tsquery for products that have a word that starts with each of these. Null matches none. */
export function startsQuery(words: string[]): string | null {
  return words.map((word) => `${lexeme(word)}:*`).join(" & ") || null;
}

/** A tsquery for products whose SKU is all of `q`. */
export function wholeSkuQuery(q: string): string {
  return lexeme(` ${fold(q)}`);
}

function lexeme(text: string): string {
  return `'${text.replace(/['\\]/g, "$&$&")}'`;
}
