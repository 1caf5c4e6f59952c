// Busca en INDEX, que escribe book/_ext/section_search.py, y muestra cada apartado con un extracto.
const MAX_RESULTS = 40;
const EXCERPT_LENGTH = 260;
const FILLERS = new Set("a al como con cual de del e el en es la las lo los o para por que se un una y of the".split(" "));
const FORMULA = /(\\\(.*?\\\))/;
const WORD = /([\p{L}\p{M}\d]+)/u;
const SUFFIX = /(?<=.{4})(cion|miento|ndo|d[oa]r?)$/;
const SYMBOL = /\\(?:wide)?hat\{\w\}/g; // lo único que se busca de una fórmula: el glosario da nombre a alguno

// Sin tildes, mayúsculas ni plural: «Energías» y «energia» son la misma palabra.
const fold = (word) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const stem = (word) => fold(word).replace(/(.{3})(es|s|e)$/, "$1");

// Al partir por un patrón con un grupo, lo que coincide queda en las posiciones impares.
const pieces = (text, pattern, inside, outside) =>
  text.split(pattern).flatMap((piece, position) => (position % 2 ? inside(piece) : outside(piece)));
const words = (text) => pieces(text, WORD, (word) => (FILLERS.has(fold(word)) ? [] : stem(word)), () => []);
const terms = (text) => pieces(text, FORMULA, (formula) => formula.match(SYMBOL) ?? [], words);

// Con un espacio a cada lado, buscar una frase es buscar una subcadena.
const phrase = (text) => ` ${terms(text).join(" ")} `;
const count = (text, wanted) => text.split(wanted).length - 1;

const sections = INDEX.sections.map((section) => ({
  ...section,
  body: [...section.texts, ...section.folded].map(phrase).join("|"),
  heading: phrase(section.title),
  chapter: phrase(section.pageTitle),
  definitions: section.defined.map(phrase),
}));
const glossary = INDEX.glossary.map(({ names, pages }) => ({ names: names.map(phrase), pages }));
const meanLength = sections.reduce((sum, { body }) => sum + body.length, 0) / sections.length;
const everything = sections.map(({ heading, body }) => heading + body).join("");

// Una palabra que no está en el libro puede ser el principio de otra, «verosim», o venir de un verbo, «instalación».
function completed(term) {
  const known = [term, term.replace(SUFFIX, "r")].find((word) => everything.includes(` ${word} `));
  if (known) return known;
  const longer = [...new Set(everything.match(new RegExp(` ${term}\\w+ `, "g")))];
  return longer.sort((a, b) => count(everything, b) - count(everything, a))[0]?.trim() ?? term;
}

// La consulta, y lo que resulta de cambiar un término del glosario por sus otros nombres.
function readings(query) {
  const asked = ` ${words(query).map(completed).join(" ")} `;
  const entries = glossary.flatMap(({ names, pages }) =>
    names.filter((name) => name.trim() && asked.includes(name)).map((name) => ({ name, names, pages })));
  // En «persistent contrastive divergence» manda el término entero, no el que contiene.
  const longest = entries.filter(({ name }) => !entries.some((other) => other.name !== name && other.name.includes(name)));
  const phrases = longest.reduce(
    (found, { name, names }) => found.flatMap((text) => names.map((other) => text.replace(name, () => other))), [asked]);
  // «Ising» no es un término, pero sí el final de «modelo de Ising».
  const meant = longest.length ? longest.filter(({ name }) => name === asked)
    : glossary.filter(({ names }) => names.some((name) => name.endsWith(asked)));
  const explained = meant.flatMap(({ pages }) => pages);
  return { phrases: [...new Set([asked, ...phrases])].filter((text) => text.trim()), explained };
}

// La frecuencia de BM25: repetir una palabra suma cada vez menos, y un apartado largo no gana por serlo.
function frequency(section, wanted) {
  const times = count(section.body, wanted);
  return (2.2 * times) / (times + 1.2 * (0.5 + (0.5 * section.body.length) / meanLength));
}

const separate = (text) => text.trim().split(" ").map((term) => ` ${term} `);
const mentions = (section, wanted) => section.body.includes(wanted) || section.heading.includes(wanted);

// Hacen falta todas las palabras. Puntúa más que estén juntas, en un título o en negrita, como se define un término.
function score(section, wanted) {
  const parts = separate(wanted);
  const present = parts.filter((part) => mentions(section, part));
  if (!present.length || !parts.every((part) => present.includes(part) || section.chapter.includes(part))) return 0;
  const loose = parts.reduce((sum, part) => sum + frequency(section, part) + section.heading.includes(part), 0) / parts.length;
  if (!mentions(section, wanted)) return loose / 4;
  const inTitle = section.heading.includes(wanted) * (1 + (2 * wanted.length) / section.heading.length);
  const defined = section.definitions.some((name) => name.includes(wanted) && name.length < 2 * wanted.length + 10);
  return 1 + frequency(section, wanted) + inTitle + 2 * defined + section.chapter.includes(wanted) / 2;
}

function search(query) {
  const { phrases, explained } = readings(query);
  const best = (section, wanted) => section.weight * Math.max(0, ...wanted.map((one) => score(section, one)));
  // El capítulo al que remite el glosario cuenta doble, y puede definir el término con menos palabras: «estacionaria».
  const shortened = (section) => section.definitions.filter((name) => name.trim() && phrases.some((one) => one.includes(name)));
  const total = (section) =>
    explained.includes(section.page) ? Math.max(2 * best(section, phrases), best(section, shortened(section))) : best(section, phrases);
  const ranked = sections.map((section) => [total(section), section]).filter(([points]) => points > 0);
  const named = INDEX.labels.filter(({ title }) => phrase(title) === phrase(query));
  const others = ranked.sort(([a], [b]) => b - a).map(([, section]) => section)
    .filter(({ page, anchor }) => !named.some((label) => label.page === page && label.anchor === anchor));
  return { phrases, found: [...named, ...others] };
}

const element = (tag, properties, ...children) => {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
};

// La oración que mejor responde, con las que la siguen en su párrafo mientras quepan, y las palabras buscadas resaltadas.
function excerpt(section, phrases) {
  const wanted = phrases.flatMap(separate);
  const merit = (text) => 10 * phrases.some((one) => text.includes(one)) + wanted.filter((one) => text.includes(one)).length;
  const fromBest = (texts) => {
    const merits = texts.map((text) => merit(phrase(text)));
    return texts.slice(merits.indexOf(Math.max(...merits)));
  };
  const [paragraph = ""] = fromBest(section.texts);
  let [text, ...following] = fromBest(paragraph.split(/(?<=[.?])\s(?=[\p{Lu}¿«])/u));
  while (following.length && text.length + following[0].length < EXCERPT_LENGTH) text += ` ${following.shift()}`;
  if (/[^.?]$/.test(text)) text += " …"; // la oración sigue en una fórmula aparte
  const mark = (word) => (wanted.includes(` ${stem(word)} `) ? element("mark", {}, word) : word);
  return pieces(text, FORMULA, String, (prose) => pieces(prose, WORD, mark, String));
}

function show(query) {
  const { phrases, found } = search(query);
  const items = found.slice(0, MAX_RESULTS).map((section) => element("li", {},
    element("a", { href: `${section.page}.html#${section.anchor}` }, section.title),
    element("small", {}, section.title === section.pageTitle ? "" : section.pageTitle),
    element("p", {}, ...excerpt(section, phrases))));
  const shown = found.length > MAX_RESULTS ? ` Estos son los ${MAX_RESULTS} primeros.` : "";
  document.getElementById("resumen").textContent = found.length
    ? `«${query}» aparece en ${found.length} ${found.length > 1 ? "apartados" : "apartado"}.${shown}`
    : `Ningún apartado habla de «${query}». Prueba con menos palabras.`;
  document.getElementById("resultados").replaceChildren(...items); // MathJax dibuja sus fórmulas al terminar la carga
}

const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
document.querySelectorAll("input[name=q]").forEach((box) => (box.value = query));
if (query) show(query);
