// Desde el disco, un enlace a un cuaderno lo mostraría como texto: se cambia por la copia que trae la página.
document.addEventListener("DOMContentLoaded", () => {
  if (location.protocol !== "file:") return;
  document.querySelectorAll("a[data-copia]").forEach((link) => (link.href = link.dataset.copia));
});
