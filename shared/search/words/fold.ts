/** Letters of scripts that put no spaces between words. */
const UNSPACED =
  /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Bopomofo}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Yi}ー〆]/u;
/** Marks, invisible characters, the later parts of a Hangul syllable, and half-width voicing marks. */
const EXTENDER = /[\p{M}\p{Default_Ignorable_Code_Point}\u1160-\u11ff\uff9e\uff9f]/u;
/** Accents and vowel points. The marks of Indic and South-East Asian scripts spell the word, so they stay. */
const OPTIONAL =
  /(?![\u3099\u309a])(?=\p{M})[\p{sc=Inherited}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}]|\p{Default_Ignorable_Code_Point}|\u0640/gu;

/** Letters that Unicode does not take apart, but that readers type in a plainer way. */
const PLAINER: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ŧ: "t",
  ı: "i",
  ς: "σ",
  "\u02bb": " ", // These two stand for apostrophes.
  "\u02bc": " ",
  "\u0671": "\u0627", // alef wasla
  "\u0649": "\u064a", // alef maksura
  "\u06cc": "\u064a", // Persian yeh
  "\u06a9": "\u0643", // Persian kaf
  "\u0629": "\u0647", // teh marbuta
};
for (let digit = 0; digit < 10; digit++) {
  for (const zero of [0x660, 0x6f0]) PLAINER[String.fromCharCode(zero + digit)] = String(digit);
}

export interface Letter {
  text: string;
  kind: "spaced" | "unspaced" | "gap";
}

export function isUnspaced(token: string): boolean {
  return UNSPACED.test(token);
}

export function isExtender(character: string): boolean {
  return EXTENDER.test(character);
}

/** The letters that one character and its extenders count as, with case and accents gone. */
export function fold(cluster: string): Letter[] {
  // A symbol such as ™ would otherwise turn into letters and join the word before it.
  if (!/^[\p{L}\p{N}]/u.test(cluster)) return [{ text: " ", kind: "gap" }];
  // So would a footnote number or a fraction. A subscript is part of its formula.
  const apart = /^(?![₀-₉])\p{No}/u.test(cluster) ? ` ${cluster} ` : cluster;
  const plain = apart
    .normalize("NFKD")
    .toLowerCase()
    .replace(OPTIONAL, "")
    .replace(/./gu, (letter) => PLAINER[letter] ?? letter)
    .normalize("NFC");
  return Array.from(plain, (text) => ({
    text,
    kind: !/[\p{L}\p{N}\p{M}]/u.test(text) ? "gap" : isUnspaced(text) ? "unspaced" : "spaced",
  }));
}
