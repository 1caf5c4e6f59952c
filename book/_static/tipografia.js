// Evita partir la línea dentro de «95 %» o «60 000», o entre una fórmula y la coma que la sigue.
document.addEventListener("DOMContentLoaded", () => {
  for (const paragraph of document.querySelectorAll("article p, article strong, article figcaption span")) {
    for (const node of paragraph.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) node.data = node.data.replace(/(\d) (%|\d{3}\b)/g, "$1\u00a0$2");
    }
  }
  for (const formula of document.querySelectorAll("article span.math")) {
    const next = formula.nextSibling;
    const mark = next?.nodeType === Node.TEXT_NODE && next.data.match(/^[.,;:?)»]+/);
    if (!mark) continue;
    const unbroken = document.createElement("span");
    unbroken.style.whiteSpace = "nowrap";
    formula.before(unbroken);
    unbroken.append(formula, mark[0]);
    next.deleteData(0, mark[0].length);
  }
});
