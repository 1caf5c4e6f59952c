// El papel es blanco: se imprime con el tema claro, sea cual sea el de la pantalla.
let screenTheme = null;

function setPrinting(printing) {
  const { dataset } = document.documentElement;
  if (printing) [screenTheme, dataset.theme] = [screenTheme ?? dataset.theme, "light"];
  else [screenTheme, dataset.theme] = [null, screenTheme ?? dataset.theme];
}

window.addEventListener("beforeprint", () => setPrinting(true));
window.addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));
